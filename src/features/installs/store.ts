import { and, asc, count, eq, isNull } from "drizzle-orm";
import { openD1 } from "../../runtime/d1.ts";
import { installs } from "./d1-tables.ts";

export type Install = typeof installs.$inferSelect;

export function findInstall(d1: D1Database, slackId: string): Promise<Install | undefined> {
  return openD1(d1).select().from(installs).where(eq(installs.slackId, slackId)).get();
}

export async function saveInstall(d1: D1Database, install: Install): Promise<void> {
  await openD1(d1)
    .insert(installs)
    .values(install)
    .onConflictDoUpdate({ target: installs.slackId, set: install });
}

/** A live install stays. */
export async function deleteEndedInstall(d1: D1Database, slackId: string): Promise<void> {
  await openD1(d1)
    .delete(installs)
    .where(and(eq(installs.slackId, slackId), isNull(installs.sealedToken)));
}

export async function countInstalls(d1: D1Database): Promise<number> {
  return (await openD1(d1).select({ count: count() }).from(installs).get())?.count ?? 0;
}

export async function listInstalledTeams(d1: D1Database, offset: number, limit: number): Promise<string[]> {
  const rows = await openD1(d1)
    .select({ team: installs.team })
    .from(installs)
    .orderBy(asc(installs.slackId))
    .limit(limit)
    .offset(offset);
  return rows.map(({ team }) => team);
}
