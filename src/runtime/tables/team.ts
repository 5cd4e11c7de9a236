import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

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

export const rules = sqliteTable("rules", {
  /** Never reused, so that `forget 3` cannot hit another rule than the one that was listed. */
  number: integer().primaryKey({ autoIncrement: true }),
  section: text(),
  rule: text().notNull(),
  authorId: text().notNull(),
  authorName: text().notNull(),
  createdAt: integer().notNull(),
});

export const schedules = sqliteTable("schedules", {
  number: integer().primaryKey({ autoIncrement: true }),
  /** The action or the setting that made it, so that making it again changes nothing. */
  origin: text().notNull().unique(),
  /** A notice is posted as it stands, without the model. */
  kind: text({ enum: ["task", "notice"] }).notNull(),
  text: text().notNull(),
  cron: text(),
  at: text(),
  timezone: text().notNull(),
  channel: text(),
  ownerId: text(),
  ownerName: text(),
  /** Null while paused, and after a one-off has fired. */
  nextAt: integer(),
  lastTaskId: text(),
  failures: integer().notNull().default(0),
  /** Its last run was skipped because the channel has become shared. */
  isHeld: integer({ mode: "boolean" }).notNull().default(false),
});

export type LearnedRule = typeof rules.$inferSelect;
export type Schedule = typeof schedules.$inferSelect;
