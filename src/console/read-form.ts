import type { Context } from "hono";
import { sha256 } from "../core/hash.ts";
import { Refusal } from "../core/refusal.ts";

export interface Upload {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export interface SentForm {
  fields: URLSearchParams;
  upload?: Upload;
}

const HEAD_BYTES = 16 * 1024;

export function isMultipart(c: Context): boolean {
  return c.req.header("content-type")?.startsWith("multipart/form-data") ?? false;
}

export async function readForm(c: Context): Promise<SentForm> {
  if (!isMultipart(c)) return { fields: new URLSearchParams(await c.req.text()) };
  const parts = await c.req.raw.formData().catch((cause: unknown) => {
    throw new Refusal("invalid_input", "The upload did not arrive whole. Send it again.", { cause });
  });
  const form: SentForm = { fields: new URLSearchParams() };
  for (const [name, value] of parts) {
    if (typeof value === "string") form.fields.append(name, value);
    else if (value.name) form.upload = { name: value.name, bytes: new Uint8Array(await value.arrayBuffer()) };
  }
  return form;
}

/** For someone who is not signed in, and so may not fill the memory with a file: only the fields before it. */
export async function readTypedFields(c: Context): Promise<URLSearchParams> {
  if (!isMultipart(c)) return (await readForm(c)).fields;
  let head = Buffer.alloc(0);
  for await (const chunk of c.req.raw.body ?? []) {
    if (head.length < HEAD_BYTES) head = Buffer.concat([head, chunk]);
  }
  const parts = head.toString("utf8", 0, HEAD_BYTES).matchAll(/form-data; name="(\w+)"\r\n\r\n(.*)\r\n/g);
  return new URLSearchParams(Array.from(parts, ([, name = "", value = ""]) => [name, value]));
}

/** It covers the entries too, so that going back to send something else is no repeat. */
export function formKeyOf({ fields, upload }: SentForm): string {
  return sha256(JSON.stringify([String(fields), upload?.name, upload && sha256(upload.bytes)]));
}
