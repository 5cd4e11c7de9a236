import type { Context } from "hono";
import { z } from "zod";
import { Refusal } from "../../core/refusal.ts";
import { validate } from "../../core/validate.ts";
import type { Route } from "../../runtime/route.ts";
import { parseJson } from "../body.ts";
import { layoutOf } from "./route.ts";

/** Below this, bytes cross to the object faster than a stream does. */
const STREAM_ABOVE_BYTES = 256 * 1024;

const jsonObject = z.record(z.string(), z.unknown(), { error: "expected a JSON object" });

/** Decoded here, once: a file can have `%` in its name. */
function pathOf(c: Context, route: string): string {
  const segments = new URL(c.req.url).pathname.split("/");
  try {
    return decodeURIComponent(segments.slice(`/api/v1${route}`.split("/").indexOf(":path")).join("/"));
  } catch (cause) {
    throw new Refusal("invalid_input", "The path is not percent-encoded properly. Write % as %25.", {
      cause,
    });
  }
}

async function readText(c: Context): Promise<string> {
  const bytes = await c.req.raw.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes).replaceAll("\r\n", "\n");
  } catch (cause) {
    throw new Refusal("invalid_input", "The text is not UTF-8. Save it as UTF-8 and send it again.", {
      cause,
    });
  }
}

async function readBody(c: Context, { body }: Route): Promise<Record<string, unknown>> {
  if (!body) return validate(jsonObject, parseJson(await c.req.text()));
  if (body === "text/plain") return { body: await readText(c) };
  const isLarge = Number(c.req.header("content-length")) > STREAM_ABOVE_BYTES;
  return { body: (isLarge && c.req.raw.body) || new Uint8Array(await c.req.raw.arrayBuffer()) };
}

/** A URL holds only text, so a field that wants a number gets one. */
function fromUrl({ input }: Route, field: string, text: string): unknown {
  let schema: unknown = input.shape[field];
  while (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) schema = schema.unwrap();
  return schema instanceof z.ZodNumber ? Number(text) : text;
}

/** The body, the query and the path's ids together. The operation validates them. */
export async function readInput(c: Context, route: Route): Promise<unknown> {
  const { method, path, ids, query } = layoutOf(route);
  const input = method === "GET" ? {} : await readBody(c, route);
  for (const field of query) {
    const text = c.req.query(field);
    if (route.input.shape[field] instanceof z.ZodArray) input[field] = c.req.queries(field);
    // An empty filter is no filter, but an empty condition of a change must not pass for none.
    else if (text || (text === "" && method !== "GET")) input[field] = fromUrl(route, field, text);
  }
  for (const id of ids)
    input[id] = id === "path" ? pathOf(c, path) : fromUrl(route, id, c.req.param(id) ?? "");
  return input;
}
