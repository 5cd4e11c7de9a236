import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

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
