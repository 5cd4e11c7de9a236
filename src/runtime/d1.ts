import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import { index, integer, primaryKey, real, sqliteTable, text } from "drizzle-orm/sqlite-core";

export function openD1(d1: D1Database): DrizzleD1Database {
  return drizzle(d1, { casing: "snake_case" });
}

/** Append-only, and hash-chained per team. */
export const auditLog = sqliteTable(
  "audit_log",
  {
    team: text().notNull(),
    seq: integer().notNull(),
    at: integer().notNull(),
    type: text().notNull(),
    actor: text().notNull(),
    taskId: text(),
    actionId: text(),
    data: text().notNull(),
    hash: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.team, table.seq] })],
);

export const trustScores = sqliteTable(
  "trust_scores",
  {
    team: text().notNull(),
    caller: text().notNull(),
    category: text().notNull(),
    score: real().notNull(),
    alpha: real().notNull(),
    beta: real().notNull(),
    n: integer().notNull(),
    at: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.team, table.caller, table.category] })],
);

export const trustHistory = sqliteTable(
  "trust_history",
  {
    team: text().notNull(),
    caller: text().notNull(),
    category: text().notNull(),
    n: integer().notNull(),
    score: real().notNull(),
    worth: real().notNull(),
    probation: integer().notNull(),
    at: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.team, table.caller, table.category, table.n] })],
);

/** Workspaces that installed Oski by OAuth. */
export const installs = sqliteTable("installs", {
  /** Slack's id for the workspace or organisation. */
  slackId: text().primaryKey(),
  /** The name of the team's object. */
  team: text().notNull(),
  name: text().notNull(),
  /** Encrypted with OSKI_SECRET_KEY. Null once the app is uninstalled or its token revoked. */
  sealedToken: text(),
  installedBy: text().notNull(),
  installedAt: integer().notNull(),
});

export const apiKeys = sqliteTable(
  "api_keys",
  {
    hash: text().primaryKey(),
    id: text().notNull().unique(),
    team: text().notNull(),
    name: text().notNull(),
    scope: text({ enum: ["agent", "files", "admin"] }).notNull(),
    createdAt: integer().notNull(),
    revokedAt: integer(),
  },
  (table) => [index("api_keys_by_team").on(table.team)],
);
