import { type Context, Hono } from "hono";
import { LIMITS } from "../../core/limits.ts";
import { Refusal } from "../../core/refusal.ts";
import { readAudit } from "../../features/audit/check.ts";
import type { AuditRow } from "../../runtime/audit.ts";
import { isValidTime, tamperingOf } from "../../runtime/audit-chain.ts";
import type { OutputOf } from "../../team/protocol.ts";
import { limitBody } from "../body-limit.ts";
import { type App, ask } from "../context.ts";
import { toStream } from "../stream.ts";

/** Below this, bytes cross to the object faster than a stream does. */
const STREAM_ABOVE_BYTES = 256 * 1024;

const AS_BYTES = { "content-type": "application/octet-stream", "x-content-type-options": "nosniff" };

/** Decoded here, once: a file can have `%` in its name. */
function filePathOf(c: Context<App>): string {
  try {
    return decodeURIComponent(new URL(c.req.url).pathname.replace(/^.*?\/files\//, ""));
  } catch (cause) {
    throw new Refusal("invalid_input", "The path is not percent-encoded properly. Write % as %25.", {
      cause,
    });
  }
}

function changeOf(c: Context<App>): { path: string; expect?: string; source?: string } {
  return { path: filePathOf(c), expect: c.req.query("expect"), source: c.req.query("source") };
}

async function readText(c: Context<App>): Promise<string> {
  const bytes = await c.req.raw.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes).replaceAll("\r\n", "\n");
  } catch (cause) {
    throw new Refusal("invalid_input", "The text is not UTF-8. Save it as UTF-8 and send it again.", {
      cause,
    });
  }
}

export function toAuditLine({ at, data, ...row }: AuditRow & { tampered?: string }): string {
  const time = isValidTime(at) ? new Date(at).toISOString() : at;
  // `data` goes in as stored, so that the line holds exactly what was hashed. What may not be JSON goes in as text.
  return `${JSON.stringify({ ...row, at: time }).slice(0, -1)},"data":${row.tampered ? JSON.stringify(data) : data}}\n`;
}

async function* auditLines(
  d1: D1Database,
  { team, lastSeq, added }: OutputOf<"openAudit">,
): AsyncGenerator<Uint8Array> {
  const linesOf = (rows: AuditRow[]): Uint8Array =>
    Buffer.from(rows.map((row) => toAuditLine({ ...row, tampered: tamperingOf(row, lastSeq) })).join(""));
  for await (const page of readAudit(d1, team, lastSeq)) yield linesOf(page);
  if (added.length > 0) yield linesOf(added);
}

/** Routes whose bodies are not JSON. */
export const rawRoutes = new Hono<App>()
  .put("/files/:path{.+}", limitBody(LIMITS.fileBytes, "A file"), async (c) => {
    const isLarge = Number(c.req.header("content-length")) > STREAM_ABOVE_BYTES;
    const body = (isLarge && c.req.raw.body) || new Uint8Array(await c.req.raw.arrayBuffer());
    return c.json(await ask(c, "putFile", { ...changeOf(c), body }));
  })
  .get("/files/:path{.+}", async (c) => {
    const { body } = await ask(c, "getFile", { path: filePathOf(c) });
    return c.body(body, 200, AS_BYTES);
  })
  .get("/file-history/:id", async (c) => {
    const { body } = await ask(c, "getFileVersion", { id: Number(c.req.param("id")) });
    return c.body(body, 200, AS_BYTES);
  })
  .delete("/files/:path{.+}", async (c) => c.json(await ask(c, "deleteFile", changeOf(c))))
  .get("/instructions", async (c) => c.text((await ask(c, "getInstructions", {})).text))
  .put("/instructions", limitBody(LIMITS.requestBytes, "A request body"), async (c) =>
    c.json(await ask(c, "putInstructions", { text: await readText(c) })),
  )
  .delete("/instructions", async (c) => c.json(await ask(c, "putInstructions", { text: null })))
  .get("/audit", async (c) => {
    const opened = await ask(c, "openAudit", {});
    return c.body(toStream(auditLines(c.env.DB, opened)), 200, {
      "content-type": "application/jsonl",
    });
  });
