export function failLate() {
  throw new Error("It went wrong.");
}
