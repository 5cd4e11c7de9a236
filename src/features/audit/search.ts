import { and, asc, between, desc, eq, or, type SQL, sql } from "drizzle-orm";
import { type AuditRow, auditHeadOf } from "../../runtime/audit.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { auditLog, openD1 } from "../../runtime/d1.ts";

/** The log has no index but its order, since D1 bills a write for each. So one search looks at this many rows. */
const WINDOW_ROWS = 10_000;

interface AuditFilter {
  /** A type, or the start of one. */
  type?: string;
  actor?: string;
  /** A task's or an action's. */
  id?: string;
}

function matching({ type, actor, id }: AuditFilter): SQL | undefined {
  return and(
    type ? sql`instr(${auditLog.type}, ${type}) = 1` : undefined,
    actor ? eq(auditLog.actor, actor) : undefined,
    id ? or(eq(auditLog.taskId, id), eq(auditLog.actionId, id)) : undefined,
  );
}

/** The last row from before an instant. Rows are in the order of time, so one query finds it by halving. */
export async function lastAuditSeqBefore(team: TeamContext, at: number): Promise<number> {
  const middle = "(low + high + 1) / 2";
  const isBefore = `(SELECT at < ?2 FROM audit_log WHERE team = ?1 AND seq = ${middle})`;
  const query = `WITH RECURSIVE span(low, high) AS (
      SELECT 0, CAST(?3 AS INTEGER) UNION ALL
      SELECT iif(${isBefore}, ${middle}, low), iif(${isBefore}, high, ${middle} - 1) FROM span WHERE low < high
    ) SELECT max(low) AS seq FROM span`;
  return (
    (await team.env.DB.prepare(query).bind(team.id, at, auditHeadOf(team).seq).first<number>("seq")) ?? 0
  );
}

/** Matching rows on the way from row `from` to row `to`, in either direction. `next` is where to go on. */
export async function searchAudit(
  team: TeamContext,
  filter: AuditFilter,
  { from, to, limit }: { from: number; to: number; limit: number },
): Promise<{ rows: AuditRow[]; next: number | null }> {
  const step = Math.sign(to - from);
  const edge = from + step * Math.min(Math.abs(to - from), WINDOW_ROWS - 1);
  const inWindow = between(auditLog.seq, Math.min(from, edge), Math.max(from, edge));
  const found = await openD1(team.env.DB)
    .select()
    .from(auditLog)
    .where(and(eq(auditLog.team, team.id), inWindow, matching(filter)))
    .orderBy((step < 0 ? desc : asc)(auditLog.seq))
    .limit(limit + 1);
  return { rows: found.slice(0, limit), next: found[limit]?.seq ?? (edge === to ? null : edge + step) };
}
