import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { holdsCredential } from "../../../src/cli/sync/likely-secrets.ts";
import { MASK, maskSecrets } from "../../../src/core/secrets.ts";

const KEY_ID = `AKIA${"Q7".repeat(8)}`;
const SAMPLE_ID = `AKIA${"Q".repeat(9)}EXAMPLE`;
const TOKEN = `eyJ${"a".repeat(20)}.eyJ${"b".repeat(40)}.${"c".repeat(43)}`;
const pem = (type, options, encoding) =>
  generateKeyPairSync(type, options).privateKey.export({ format: "pem", ...encoding });
const holds = (name, text) => holdsCredential(name, Buffer.from(text));

test.each([
  ["a sample key", `id ${SAMPLE_ID}, secret ${"a/B".repeat(10)}EXAMPLEKEY`],
  ["a key's id alone", `The log names ${KEY_ID}.`],
  ["a tracking link", `[News](https://links.example.com/l/${TOKEN}/s/1)`],
  ["a placeholder in an address", "https://user:password@proxy and https://aws:$TOKEN@host"],
  ["a key's first line", 'It begins with "-----BEGIN RSA PRIVATE KEY-----".'],
  ["a shortened key", "-----BEGIN PRIVATE KEY-----\nMIIEvgIBADAN...\n-----END PRIVATE KEY-----"],
])("a page with %s goes up and is still masked, but a settings file stays out", (_, text) => {
  expect(holds("guide.md", text)).toBe(false);
  expect(maskSecrets(text)).toContain(MASK);
  expect(holds("settings.json", text)).toBe(true);
});

test.each([
  ["a key with its secret", `${SAMPLE_ID}\nid ${KEY_ID}\nsecret=${"aB3/".repeat(10)}`],
  ["a token", `Authorization: Bearer ${TOKEN}`],
  ["a token as a parameter", `https://example.com/?token=${TOKEN}`],
  ["a password in an address", "postgres://app:$uperS3cret@db/main"],
  ["a short private key", pem("ed25519", {}, { type: "pkcs8" })],
  ["a private key in JSON", JSON.stringify(pem("ec", { namedCurve: "P-256" }, { type: "sec1" }))],
  [
    "an encrypted key",
    pem("ec", { namedCurve: "P-256" }, { type: "sec1", cipher: "aes-128-cbc", passphrase: "word" }),
  ],
])("a page with %s stays out", (_, text) => {
  expect(holds("notes.md", text)).toBe(true);
});
