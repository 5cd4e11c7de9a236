import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** What a form led to, kept for a few minutes so that a repeat gets the same answer. It can hold a new key. */
export const formResults = sqliteTable("form_results", {
  key: text().primaryKey(),
  at: integer().notNull(),
  sealedResult: text().notNull(),
});
