import { noInput } from "../../core/validate.ts";
import { workerRoute } from "../../http/api/route.ts";
import { toStream } from "../../http/body.ts";
import { ask } from "../../http/context.ts";
import type { AuditRow } from "../../runtime/audit.ts";
import { isValidTime, tamperingOf } from "../../runtime/audit-chain.ts";
import type { OutputOf } from "../../team/protocol.ts";
import { readAudit } from "./check.ts";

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

export const auditRoutes = {
  readAudit: workerRoute("GET /audit", "The audit log, oldest first", {
    input: noInput,
    output: "application/jsonl",
    serve: async (c) => toStream(auditLines(c.env.DB, await ask(c, "openAudit", {}))),
  }),
};
