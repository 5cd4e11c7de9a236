import { and, eq, gte, type SQL } from "drizzle-orm";
import { Refusal } from "../core/refusal.ts";
import { DAY_MS } from "../core/time.ts";
import type { TeamContext } from "./context.ts";
import { removedRows } from "./tables/team.ts";

/** By kind. A feature adds the row that it can restore. */
// biome-ignore lint/suspicious/noEmptyInterface: features merge into it
export interface RemovedRows {}

const RESTORABLE_DAYS = 30;

function isRow(kind: keyof RemovedRows, number: number): SQL | undefined {
  return and(eq(removedRows.kind, kind), eq(removedRows.number, number));
}

export function keepRemoved<Kind extends keyof RemovedRows>(
  { db }: TeamContext,
  kind: Kind,
  row: RemovedRows[Kind],
): void {
  db.insert(removedRows).values({ kind, number: row.number, row, at: Date.now() }).run();
}

export function nothingToRestore(kind: keyof RemovedRows, number: number): Refusal {
  return new Refusal(
    "not_found",
    `There is no ${kind} ${number} to restore. It is back already, or was not removed in the last ${RESTORABLE_DAYS} days.`,
  );
}

export function getRemoved<Kind extends keyof RemovedRows>(
  { db }: TeamContext,
  kind: Kind,
  number: number,
): RemovedRows[Kind] {
  const isRecent = gte(removedRows.at, Date.now() - RESTORABLE_DAYS * DAY_MS);
  const removed = db
    .select()
    .from(removedRows)
    .where(and(isRow(kind, number), isRecent))
    .get();
  if (!removed) throw nothingToRestore(kind, number);
  return removed.row as RemovedRows[Kind];
}

/** For the transaction that puts the row back. */
export function takeRemoved<Kind extends keyof RemovedRows>(
  team: TeamContext,
  kind: Kind,
  number: number,
): RemovedRows[Kind] {
  const row = getRemoved(team, kind, number);
  team.db.delete(removedRows).where(isRow(kind, number)).run();
  return row;
}
