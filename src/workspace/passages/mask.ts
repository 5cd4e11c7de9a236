import { MASK, maskAcross } from "../../core/secrets.ts";

const END_OF_KEY = /^[\w\s+/=]*-----END [A-Z ]{0,20}PRIVATE KEY-----/;

/** The lines after a secret keep their numbers. A private key may have begun in the block before. */
export function maskKeepingLines(text: string, known: readonly string[]): string {
  const rest = text.replace(END_OF_KEY, (key) => key.replace(/.+/g, MASK));
  return maskAcross([rest], known).join("");
}

/** For a block whose lines are shown apart: a line of a private key has no shape without the key's first. */
export function maskPrivateKeys(text: string): string {
  return text.includes("PRIVATE KEY-----") ? maskKeepingLines(text, []) : text;
}
