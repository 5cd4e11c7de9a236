import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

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

export type Schedule = typeof schedules.$inferSelect;

declare module "../../runtime/removed.ts" {
  interface RemovedRows {
    schedule: Schedule;
  }
}
