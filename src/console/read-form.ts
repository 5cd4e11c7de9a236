import type { Context } from "hono";
import { Refusal } from "../core/refusal.ts";
import { toStream } from "../http/body.ts";

export interface Upload {
  name: string;
  body: ReadableStream<Uint8Array>;
}

export interface SentForm {
  fields: URLSearchParams;
  upload?: Upload;
}

const HEAD_BYTES = 16 * 1024;

export function isMultipart(c: Context): boolean {
  return c.req.header("content-type")?.startsWith("multipart/form-data") ?? false;
}

function cutShort(): Refusal {
  return new Refusal("invalid_input", "The upload did not arrive whole. Send it again.");
}

/** The file is a form's last field. It stays a stream, which the team reads in its turn for heavy work. */
async function readMultipart(type: string, reader: ReadableStreamDefaultReader): Promise<SentForm> {
  const end = `\r\n--${/boundary="?([^";]+)/.exec(type)?.[1]}`;
  let held = Buffer.alloc(0);
  const readMore = async (): Promise<boolean> => {
    const { done, value } = await reader.read();
    if (!done) held = Buffer.concat([held, value]);
    return !done;
  };
  async function* file(): AsyncGenerator<Uint8Array> {
    while (!held.includes(end)) {
      if (held.length > end.length) yield new Uint8Array(held.subarray(0, -end.length));
      held = held.subarray(-end.length);
      if (!(await readMore())) throw cutShort();
    }
    if (held.indexOf(end) > 0) yield new Uint8Array(held.subarray(0, held.indexOf(end)));
  }

  while (held.length < HEAD_BYTES && (await readMore()));
  const head = /^.*?; filename=".*?\r\n\r\n/s.exec(held.toString("latin1", 0, HEAD_BYTES))?.[0];
  const withoutFile = head ? Buffer.from(`${head}${end}--\r\n`, "latin1") : held;
  held = held.subarray(head?.length);
  const parts = await new Response(withoutFile, { headers: { "content-type": type } })
    .formData()
    .catch(() => Promise.reject(cutShort()));
  const form: SentForm = { fields: new URLSearchParams() };
  for (const [name, value] of parts) {
    if (typeof value === "string") form.fields.append(name, value);
    else if (head && value.name) form.upload = { name: value.name, body: toStream(file()) };
  }
  return form;
}

export async function withForm(c: Context, use: (form: SentForm) => Promise<Response>): Promise<Response> {
  const reader = isMultipart(c) && c.req.raw.body?.getReader();
  if (!reader) return use({ fields: new URLSearchParams(await c.req.text()) });
  try {
    return await use(await readMultipart(c.req.header("content-type") ?? "", reader));
  } finally {
    // A browser that is cut off while it sends shows no answer.
    while (!(await reader.read()).done);
  }
}
