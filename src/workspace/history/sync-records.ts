import { and, asc, eq, gt, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { flushAudit } from "../../runtime/audit.ts";
import { type TeamContext, transaction } from "../../runtime/context.ts";
import { type SyncRecord, syncRecords } from "./tables.ts";

const PAGE_ROWS = 2000;

/** The path is this file or lies in this folder. A LIKE pattern could be 50 bytes at most, and "0" follows "/". */
export function isWithin(path: SQLiteColumn, folder: string): SQL {
  if (folder === "") return sql`${path} IS NOT NULL`;
  return sql`(${path} = ${folder} OR (${path} > ${`${folder}/`} AND ${path} < ${`${folder}0`}))`;
}

export function listSyncRecords(
  { db }: TeamContext,
  folder: string,
  after: string,
): { records: SyncRecord[]; next: string | null } {
  const records = db
    .select()
    .from(syncRecords)
    .where(and(isWithin(syncRecords.path, folder), gt(syncRecords.path, after)))
    .orderBy(asc(syncRecords.path))
    .limit(PAGE_ROWS)
    .all();
  return { records, next: records[PAGE_ROWS - 1]?.path ?? null };
}

/** A file has one source, so this takes it from any other. A null MD5 forgets the file. */
export function saveSyncRecords(
  team: TeamContext,
  source: string,
  files: { path: string; md5: string | null }[],
): void {
  const { db } = team;
  transaction(team, () => {
    for (const { path, md5 } of files) {
      if (md5 === null) db.delete(syncRecords).where(eq(syncRecords.path, path)).run();
      else
        db.insert(syncRecords)
          .values({ path, source, md5 })
          .onConflictDoUpdate({ target: syncRecords.path, set: { source, md5 } })
          .run();
    }
  });
}

/**
 * What an actor last uploaded to each path on version 0.1, which kept no sync records. Its audit rows are
 * those with no cause. This reads the team's whole log, so it is only for paths that would be in conflict.
 */
export async function uploadsBeforeRecords(
  team: TeamContext,
  actor: string,
  paths: string[],
): Promise<{ path: string; md5: string }[]> {
  await flushAudit(team);
  const { results } = await team.env.DB.prepare(
    `SELECT data ->> 'path' AS path, data ->> 'md5' AS md5, max(seq) FROM audit_log
     WHERE team = ? AND actor = ? AND CASE WHEN type = 'file.put' AND json_valid(data)
       THEN data ->> 'cause' IS NULL AND data ->> 'path' IN (SELECT value FROM json_each(?)) END
     GROUP BY 1`,
  )
    .bind(team.id, actor, JSON.stringify(paths))
    .all<{ path: string; md5: string }>();
  return results.map(({ path, md5 }) => ({ path, md5 }));
}
