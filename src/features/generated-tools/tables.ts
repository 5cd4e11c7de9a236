import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Manifest } from "./sandbox/manifest.ts";

export const generatedTools = sqliteTable("generated_tools", {
  name: text().primaryKey(),
  version: integer().notNull(),
  /** Null while it is live. */
  disabledWhy: text(),
  /** Runs begun and not ended. Any that a new object finds were cut off. */
  openRuns: integer().notNull().default(0),
  /** Restarts that have cut it off since a run last came to its end. */
  restarts: integer().notNull().default(0),
});

/** What admins approved. The source is in R2, and runs only if it still has this hash. */
export const toolVersions = sqliteTable(
  "tool_versions",
  {
    name: text().notNull(),
    version: integer().notNull(),
    hash: text().notNull(),
    /** The one that the review showed: loading the code again could give another. */
    manifest: text({ mode: "json" }).$type<Manifest>().notNull(),
    actionId: text().notNull(),
    approvedAt: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.name, table.version] })],
);

/** The model's tries at one tool, kept so that a restart pays for none again. A day's rows are its count. */
export const toolDrafts = sqliteTable("tool_drafts", {
  callKey: text().primaryKey(),
  day: text().notNull(),
  replies: text({ mode: "json" }).$type<string[]>().notNull(),
});

export const toolSecrets = sqliteTable("tool_secrets", {
  name: text().primaryKey(),
  sealed: text().notNull(),
});

export type ToolVersion = typeof toolVersions.$inferSelect;
