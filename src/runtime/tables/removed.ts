import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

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
