import { createHash, timingSafeEqual } from "node:crypto";

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

/** Compares in constant time. Hashing first hides the secret's length too. */
export function isSameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(expected)));
}

export function md5(data: string | Uint8Array): string {
  return createHash("md5").update(data).digest("hex");
}

/** Of an object in R2. One uploaded in parts has no MD5. Its ETag stands in, and equals no file's MD5. */
export function md5Of(object: { checksums: { toJSON(): { md5?: string } }; etag: string }): string {
  return object.checksums.toJSON().md5 ?? object.etag;
}
