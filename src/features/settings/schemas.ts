import { z } from "zod";
import { channelIdSchema, timeZoneSchema, userIdSchema } from "../../core/settings.ts";
import { actionView, categorySchema } from "../../gate/schemas.ts";
import { LEVELS } from "../../gate/verdict.ts";
import { spendView } from "../../model/spend-view.ts";

export const trustView = z.object({
  caller: z.string(),
  category: z.string(),
  score: z.number(),
  mean: z.number(),
  confidence: z.number(),
  n: z.number(),
  alpha: z.number(),
  beta: z.number(),
  streak: z.number().describe("Successes in a row"),
  probation: z.number().describe("Successes still needed to leave probation"),
  floor: z.enum(LEVELS).nullable(),
  granted: z.boolean(),
  unattended: z.boolean().describe("Whether the gate would now let it run, if the supervisor is confident"),
  distance: z.string().describe("How far the category is from running unattended"),
});

const budgetView = z.object({
  spentUsd: z.number().describe("What counts against the cap today: confirmed and estimated together"),
  capUsd: z.number(),
  weekUsd: z.number().describe("The same for the last seven days"),
  today: spendView,
  week: spendView,
});

export type BudgetView = z.infer<typeof budgetView>;

export const statusView = z.object({
  queue: z.object({ depth: z.number().describe("Tasks that are queued, running or waiting") }),
  budget: budgetView,
  paused: z.boolean(),
  pendingCount: z.number(),
  recent: z.array(actionView),
  trust: z.array(trustView),
});

/** What an admin decides by. The score is left out, since it moves with every outcome. */
export function versionOfTrust({ floor, granted, probation }: TrustView): string {
  return [floor, granted, probation > 0].join();
}

export const categoryInput = z.strictObject({
  category: categorySchema,
  caller: z
    .string()
    .trim()
    .toLowerCase()
    .optional()
    .describe("oski or a key's name, if several use the category"),
});

export const floorInput = categoryInput.extend({ level: z.enum(LEVELS) });

export const ruleView = z.object({
  number: z.number(),
  section: z.string().nullable(),
  rule: z.string(),
  author: z.string(),
  createdAt: z.iso.datetime(),
});

export const scheduleView = z.object({
  number: z.number(),
  text: z.string(),
  when: z.string(),
  channel: z.string().nullable(),
  owner: z.string().nullable(),
  nextRunAt: z.iso.datetime().nullable().describe("Null while it is paused"),
  failures: z.number(),
  isHeld: z
    .boolean()
    .describe("Its runs are skipped, since its channel has become shared with another organisation"),
});

/** What a team's admins may set for themselves. Null goes back to the deployment's setting. */
export const preferences = z.strictObject({
  channel: channelIdSchema.nullish(),
  approvers: z.array(userIdSchema).min(1).nullish(),
  timezone: timeZoneSchema.nullish(),
  dailyUsdCap: z.number().min(0).nullish(),
  roles: z.array(z.string().trim().min(1).max(100)).min(1).max(100).nullish(),
});

/** The same, as people type or paste them. The team's object reads them, and checks them against Slack. */
export const preferencesChange = preferences.extend({
  channel: z.string().max(500).nullish().describe("An id, a #name or a link"),
  approvers: z.array(z.string().max(10_000)).nullish().describe("Ids, mentions or links to profiles"),
  timezone: z
    .string()
    .trim()
    .overwrite((zone) => zone.replaceAll(" ", "_"))
    .pipe(timeZoneSchema)
    .nullish(),
  dailyUsdCap: z.union([z.number().min(0), z.string().max(100)]).nullish(),
});

export const auditCheck = z.object({
  ok: z.boolean(),
  rows: z.number().describe("How many rows were found whole"),
  problem: z.string().nullable(),
});

export type TrustView = z.output<typeof trustView>;
export type StatusView = z.output<typeof statusView>;
export type RuleView = z.output<typeof ruleView>;
export type ScheduleView = z.output<typeof scheduleView>;
export type Preferences = z.output<typeof preferences>;
export type PreferencesChange = z.output<typeof preferencesChange>;
export type AuditCheck = z.output<typeof auditCheck>;
export { noInput } from "../../core/validate.ts";
