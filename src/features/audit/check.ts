import { and, asc, eq, getTableColumns, gt, lt, lte, max, sql } from "drizzle-orm";
import { z } from "zod";
import { type AuditRow, auditHeadOf, FORGED_CHARACTERS, whileFlushed } from "../../runtime/audit.ts";
import { CHAIN_START, type ChainHead, followChain, tamperingOf } from "../../runtime/audit-chain.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { auditLog, openD1 } from "../../runtime/d1.ts";
import { getMeta } from "../../runtime/meta.ts";

/** Large pages, since one request may make only 1,000 queries. */
const READ_ROWS = 5000;
const READ_BYTES = 4_000_000;
const ADDED_ROWS_SHOWN = 100;

export const auditCheck = z.object({
  ok: z.boolean(),
  rows: z.number().describe("How many rows were found whole"),
  problem: z.string().nullable(),
});

export type AuditCheck = z.output<typeof auditCheck>;

/** A team's rows, oldest first and up to `lastSeq`, a page at a time. */
export async function* readAudit(
  d1: D1Database,
  teamId: string,
  lastSeq: number,
): AsyncGenerator<AuditRow[]> {
  const db = openD1(d1);
  for (let after: number | undefined = 0; after !== undefined; ) {
    const isLater = and(eq(auditLog.team, teamId), gt(auditLog.seq, after), lte(auditLog.seq, lastSeq));
    const bytesBefore = sql<number>`total(octet_length(${auditLog.data})) over (order by ${auditLog.seq} rows between unbounded preceding and 1 preceding)`;
    const sizes = db
      .select({ seq: auditLog.seq, bytesBefore: bytesBefore.as("bytes_before") })
      .from(auditLog)
      .where(isLater)
      .orderBy(asc(auditLog.seq))
      .limit(READ_ROWS)
      .as("sizes");
    const last = db
      .select({ seq: max(sizes.seq) })
      .from(sizes)
      .where(lte(sizes.bytesBefore, READ_BYTES));
    const page: AuditRow[] = await db
      .select()
      .from(auditLog)
      .where(and(isLater, lte(auditLog.seq, last)))
      .orderBy(asc(auditLog.seq));
    if (page.length > 0) yield page;
    after = page.at(-1)?.seq;
  }
}

/** Brings D1 up to date. Gives the chain's end, and the rows that someone else put after it or before its start. */
export function openAuditLog(team: TeamContext): Promise<{ head: ChainHead; added: AuditRow[] }> {
  return whileFlushed(team, async () => {
    const head = auditHeadOf(team);
    const db = openD1(team.env.DB);
    const data = sql<string>`substr(${auditLog.data}, 1, ${FORGED_CHARACTERS})`;
    // Two queries, since with an OR the database would read the whole log.
    const sides = [lt(auditLog.seq, 1), gt(auditLog.seq, head.seq)].map((isOutside) =>
      db
        .select({ ...getTableColumns(auditLog), data })
        .from(auditLog)
        .where(and(eq(auditLog.team, team.id), isOutside))
        .orderBy(asc(auditLog.seq))
        .limit(ADDED_ROWS_SHOWN),
    );
    return { head, added: (await Promise.all(sides)).flat() };
  });
}

/** The object keeps the chain's last hash apart from D1, so a cut, longer or wholly rewritten tail shows too. */
export async function verifyAudit(team: TeamContext): Promise<AuditCheck> {
  const { head: expected, added } = await openAuditLog(team);
  const broken = (seq: number, problem: string): AuditCheck => ({
    ok: false,
    rows: seq - 1,
    problem: `Row ${seq} ${problem}.`,
  });
  let head = CHAIN_START;
  for await (const page of readAudit(team.env.DB, team.id, expected.seq)) {
    const check = followChain(head, page);
    if (!check.ok) return broken(check.seq, check.problem === "missing" ? "is missing" : "was changed");
    head = check.head;
  }
  if (head.seq < expected.seq) return broken(head.seq + 1, "is missing");
  if (head.hash !== expected.hash) return broken(head.seq, "or an earlier one was changed, with its hash");
  const problem = (added[0] && tamperingOf(added[0], head.seq)) ?? getMeta(team, "auditProblem") ?? null;
  return { ok: problem === null, rows: head.seq, problem };
}
