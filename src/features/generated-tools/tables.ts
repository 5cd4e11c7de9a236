import { integer, primaryKey, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { TOOL_LEVELS } from "../../agent/tool-schemas.ts";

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
    /** As JSON. It is the one that the review showed: loading the code again could give another. */
    manifest: text().notNull(),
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

export const connections = sqliteTable("connections", {
  name: text().primaryKey(),
  origin: text().notNull(),
  /** Sealed like the token, since some services put the credential in the path. */
  sealedUrl: text().notNull(),
  urlHash: text().notNull(),
  sealedToken: text(),
  /** What stands before the token in the Authorization header. Null is `Bearer`. */
  scheme: text(),
  timeoutSeconds: real().notNull(),
});

export interface ServerDefinition {
  name: string;
  description?: string;
  inputSchema: { type: "object"; [keyword: string]: unknown };
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean; openWorldHint?: boolean };
}

export const serverTools = sqliteTable("server_tools", {
  /** The name that Oski knows it by: the server's, then its own. */
  name: text().primaryKey(),
  server: text().notNull(),
  hash: text().notNull(),
  /** The last level confirmed. It applies only while `isConfirmed`. */
  level: text({ enum: TOOL_LEVELS }),
  isConfirmed: integer({ mode: "boolean" }).notNull(),
  definition: text({ mode: "json" }).$type<ServerDefinition>().notNull(),
});

export type Connection = typeof connections.$inferSelect;
export type ServerTool = typeof serverTools.$inferSelect;
export type ToolVersion = typeof toolVersions.$inferSelect;
