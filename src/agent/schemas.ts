import { z } from "zod";
import { TASK_STATES, WAIT_REASONS } from "../core/states.ts";
import { MAX_WAIT_SECONDS } from "../gate/schemas.ts";
import { spendView } from "../model/spend-view.ts";

export const createTaskInput = z.strictObject({
  text: z.string().trim().min(1).max(100_000),
  idempotencyKey: z
    .string()
    .min(1)
    .max(200)
    .optional()
    .describe("Sending the same key again returns the first task"),
});

export const taskIdInput = z.strictObject({ id: z.string().min(1) });

export const getTaskInput = taskIdInput.extend({
  timeoutSeconds: z.number().min(0).max(MAX_WAIT_SECONDS).default(0),
});

export const taskView = z.object({
  id: z.string(),
  state: z.enum(TASK_STATES),
  waitingFor: z.enum(WAIT_REASONS).nullable(),
  pendingActionIds: z.array(z.string()),
  reply: z.string().nullable().describe("The answer, or why there is none"),
  costUsd: z.number().describe("Confirmed and estimated together"),
  cost: spendView,
  createdAt: z.iso.datetime(),
});

export type TaskView = z.output<typeof taskView>;
