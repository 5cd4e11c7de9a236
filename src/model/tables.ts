import { isNotNull } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Usage } from "./prices.ts";

/** One row a model call. Until it is settled it costs its reservation, so a crash forgives nothing. */
export const modelCalls = sqliteTable(
  "model_calls",
  {
    id: integer().primaryKey(),
    at: integer().notNull(),
    model: text().notNull(),
    purpose: text().notNull(),
    /** A Slack user id, or `key:` and a name. */
    payer: text().notNull(),
    taskId: text(),
    costNanos: integer().notNull(),
    /** The part of the cost that the service did not confirm. */
    estimatedNanos: integer().notNull().default(0),
    /** Null if the call never reported its usage. */
    usage: text({ mode: "json" }).$type<Usage>(),
  },
  (table) => [index("model_calls_by_task").on(table.taskId).where(isNotNull(table.taskId))],
);

/** Running totals, so that no budget question reads the calls themselves. */
export const spend = sqliteTable(
  "spend",
  {
    day: text().notNull(),
    payer: text().notNull(),
    model: text().notNull(),
    nanos: integer().notNull(),
    /** The part of `nanos` that the service has not confirmed. */
    estimatedNanos: integer().notNull().default(0),
  },
  (table) => [primaryKey({ columns: [table.day, table.payer, table.model] })],
);
