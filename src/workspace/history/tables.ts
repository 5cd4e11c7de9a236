import { type SQL, sql } from "drizzle-orm";
import { index, integer, type SQLiteColumn, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { CHANGE_CAUSES } from "../schemas.ts";

/** Copies of what was replaced or deleted. */
export const fileVersions = sqliteTable(
  "file_versions",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    /** Null for the base manual. */
    path: text(),
    /** Where the copy is, in the team's part of the bucket. */
    objectKey: text().notNull(),
    /** The row comes before its copy, so that a crash leaves no object that pruning cannot find. */
    isStored: integer({ mode: "boolean" }).notNull(),
    size: integer().notNull(),
    md5: text().notNull(),
    cause: text({ enum: CHANGE_CAUSES }).notNull(),
    by: text().notNull(),
    keptAt: integer().notNull(),
    expiresAt: integer().notNull(),
  },
  (table) => [index("file_versions_by_path").on(table.path)],
);

/** What each file's folder held when it was last synced: the third side of a sync's comparison. */
export const syncRecords = sqliteTable("sync_records", {
  path: text().primaryKey(),
  source: text().notNull(),
  md5: text().notNull(),
});

export type KeptVersion = typeof fileVersions.$inferSelect;

/** The path is this file or lies in this folder. A LIKE pattern could be 50 bytes at most, and "0" follows "/". */
export function isWithin(path: SQLiteColumn, folder: string): SQL {
  if (folder === "") return sql`${path} IS NOT NULL`;
  return sql`(${path} = ${folder} OR (${path} > ${`${folder}/`} AND ${path} < ${`${folder}0`}))`;
}
