import { MASK, maskSecrets } from "../../core/secrets.ts";

/** A private key, or the end of one that began in the block before. */
const PRIVATE_KEY =
  /(?:-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[\w\s+/=]|\\[nr])*|^[\w\s+/=]*(?=-----END [A-Z ]{0,20}PRIVATE KEY))(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/g;

/** As `maskSecrets`, but the lines after a secret keep their numbers. */
export function maskKeepingLines(text: string, known: readonly string[]): string {
  const withoutKeys = text.includes("PRIVATE KEY")
    ? text.replace(PRIVATE_KEY, (key) => MASK + key.replace(/[^\n]/g, ""))
    : text;
  return maskSecrets(
    withoutKeys,
    known.flatMap((secret) => secret.split("\n")),
  );
}
