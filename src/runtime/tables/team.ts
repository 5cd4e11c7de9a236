import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** Single values, typed in meta.ts. */
export const meta = sqliteTable("meta", {
  key: text().primaryKey(),
  value: text({ mode: "json" }).notNull(),
});

/** Things that must happen once: Slack messages, sign-in links, a day's warnings. */
export const seen = sqliteTable("seen", {
  key: text().primaryKey(),
  at: integer().notNull(),
});

/** Audit entries on their way to D1. Each is written in the transaction that it records. */
export const unsentAudit = sqliteTable("unsent_audit", {
  id: integer().primaryKey(),
  at: integer().notNull(),
  type: text().notNull(),
  actor: text().notNull(),
  taskId: text(),
  actionId: text(),
  data: text().notNull(),
});

/** Rules and schedules that a person removed, whole, so that they can be restored as they were. */
export const removedRows = sqliteTable(
  "removed_rows",
  {
    kind: text({ enum: ["rule", "schedule"] }).notNull(),
    number: integer().notNull(),
    row: text({ mode: "json" }).notNull(),
    at: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.number] })],
);
