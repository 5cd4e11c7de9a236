import { z } from "zod";
import { MAX_WAIT_SECONDS } from "../core/limits.ts";
import { ACTION_STATES } from "../core/states.ts";
import { LEVELS, normalizeCategory, VERDICT_REASONS, VERDICTS, type VerdictReason } from "./verdict.ts";

export const DEFAULT_ROLES = [
  "router",
  "writer",
  "code",
  "analyst",
  "coach",
  "researcher",
  "verifier",
  "notion-pm",
  "business-ops-vp",
  "product-manager",
  "project-manager",
];

export const longText = z.string().max(100_000);
const note = z.string().max(4_000);
export const name = z.string().trim().min(1).max(200);
const share = z.number().min(0).max(1);
const actionId = z.string().min(1).describe("The id that the submission returned");
const level = z.enum(LEVELS);
const rules = Object.keys(VERDICT_REASONS) as VerdictReason[];

export const waitSeconds = z.number().min(0).max(MAX_WAIT_SECONDS);
export const categorySchema = name.overwrite(normalizeCategory);

export const submitInput = z.strictObject({
  agentId: name.describe("Your name for yourself, shown to people. Trust belongs to your key."),
  category: categorySchema.describe(
    "The kind of action, such as deploy-staging. Trust is earned per category.",
  ),
  action: longText.regex(/\S/, "must not be blank").describe("Exactly what you will do, in full"),
  irreversibility: level
    .optional()
    .describe("reversible, external (others can see it; the default) or irreversible"),
  context: z
    .union([longText, z.record(z.string(), z.unknown())])
    .refine((value) => JSON.stringify(value).length <= 200_000, "must be at most 200,000 characters as JSON")
    .optional()
    .describe("Why, and anything else that helps a person decide"),
  idempotencyKey: name.optional().describe("Submitting the same key again returns the first action"),
});

export const recoveryPlan = z.object({
  why: z.string(),
  retryWith: z.string().optional().describe("Submit this as a new action"),
  rollback: z.string().optional().describe("How to undo what was done; submit it as a new action"),
  escalate: z.boolean().optional().describe("Stop, and leave it to a person"),
});

export const actionView = z.object({
  actionId: z.string(),
  state: z.enum(ACTION_STATES),
  caller: z.string().describe("oski, or the name of the key that submitted it"),
  agentId: z.string(),
  category: z.string(),
  action: z.string().describe("The action as it stands, with any edit. Do this, not what you submitted."),
  input: z.record(z.string(), z.unknown()),
  context: z.string().nullable(),
  target: z.string().nullable(),
  version: z.number().describe("1, and one more for each edit"),
  level,
  verdict: z.enum(VERDICTS),
  rule: z.enum(rules).describe("The rule that decided the verdict"),
  score: z.number().nullable().describe("The supervisor's confidence; null when it gave no opinion"),
  why: z.string(),
  routedTo: z.string().describe("The role that should carry it out"),
  effectPath: z.string().describe("The action's API path"),
  approvalUrl: z.string(),
  trustScoreAfter: z.number(),
  approvals: z.array(z.string()).describe("Who has approved this version"),
  decidedBy: z.string().nullable(),
  reason: z.string().nullable(),
  result: z.string().nullable(),
  recovery: recoveryPlan.nullable(),
  taskId: z.string().nullable(),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime(),
});

export const decisionInput = z.strictObject({
  actionId,
  decision: z.enum(["approve", "reject"]),
  reason: note.optional(),
  version: z.number().int().optional().describe("The version that you saw; a newer one is a conflict"),
});

export const actionIdInput = z.strictObject({ actionId });

export const outcomeInput = z.strictObject({
  actionId,
  success: z.boolean(),
  capability: share.optional().describe("0 to 1: how fully it was done. Left out, 1."),
  quality: share.optional().describe("0 to 1: how well it was done. Left out, 1."),
  impact: share.optional().describe("0 to 1: how much it achieved. Left out, 1."),
  notes: note.optional(),
});

export const outcomeView = z.object({
  worth: z.number(),
  trustScoreBefore: z.number(),
  trustScoreAfter: z.number(),
  category: z.string(),
});

export const routingView = z.object({ role: z.string(), confidence: z.number(), why: z.string() });

export type SubmitInput = z.output<typeof submitInput>;
export type ActionView = z.output<typeof actionView>;
export type DecisionInput = z.output<typeof decisionInput>;
export type OutcomeInput = z.output<typeof outcomeInput>;
export type OutcomeView = z.output<typeof outcomeView>;
export type RecoveryPlan = z.output<typeof recoveryPlan>;
export type RoutingView = z.output<typeof routingView>;
