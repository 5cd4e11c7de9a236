import { randomBytes } from "node:crypto";

export const KEY_SHAPE = /^oski_\w{32,128}$/;

export function newKey(): string {
  return `oski_${randomBytes(24).toString("hex")}`;
}
