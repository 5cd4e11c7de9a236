import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const rules = sqliteTable("rules", {
  /** Never reused, so that `forget 3` cannot hit another rule than the one that was listed. */
  number: integer().primaryKey({ autoIncrement: true }),
  section: text(),
  rule: text().notNull(),
  authorId: text().notNull(),
  authorName: text().notNull(),
  createdAt: integer().notNull(),
});

export type LearnedRule = typeof rules.$inferSelect;

declare module "../../runtime/removed.ts" {
  interface RemovedRows {
    rule: LearnedRule;
  }
}
