import { z } from "zod";
import { MAX_WAIT_SECONDS } from "../../core/limits.ts";
import { outcomeInput, submitInput } from "../../gate/schemas.ts";

/** What Claude Code posts. It adds fields from version to version, so unknown ones are let through. */
export const hookEvent = z.looseObject({
  hook_event_name: z.enum(["PreToolUse", "PostToolUse", "PostToolUseFailure"]),
  session_id: z.string(),
  tool_use_id: z.string().min(1),
  tool_name: z.string().min(1).max(190),
  tool_input: z.record(z.string(), z.unknown()),
  cwd: z.string().max(4096),
  transcript_path: z.string().optional(),
  error: z.string().optional(),
  is_interrupt: z.boolean().optional(),
});

export const hookAnswer = z.object({
  hookSpecificOutput: z
    .object({
      hookEventName: z.literal("PreToolUse"),
      permissionDecision: z.enum(["allow", "deny", "ask"]),
      permissionDecisionReason: z.string(),
    })
    .optional()
    .describe("Left out for a read, which Claude Code's own permissions decide, and for an outcome"),
});

export const hookQuery = z.object({
  wait: z.coerce
    .number()
    .min(0)
    .max(MAX_WAIT_SECONDS)
    .default(120)
    .describe("Seconds to wait for a person. Keep it 30 below the hook's timeout."),
});

export const holdCallInput = z.strictObject({ submission: submitInput, waitSeconds: z.number() });

export const reportCallInput = outcomeInput
  .pick({ success: true, notes: true })
  .extend({ idempotencyKey: z.string(), wasInterrupted: z.boolean().optional() });

export type HookEvent = z.output<typeof hookEvent>;
export type HookAnswer = z.output<typeof hookAnswer>;
