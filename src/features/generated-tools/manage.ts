import { pendingCalls } from "../../agent/pending-calls.ts";
import { OSKI } from "../../core/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { withTimeout } from "../../core/timeout.ts";
import { submit } from "../../gate/submit.ts";
import type { Action } from "../../gate/tables.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { reviewTool } from "./review.ts";
import type { ToolSource } from "./source.ts";
import { CODEGEN_OFF, getGenerated, makeLive, REVIEW_TOOL, versionsOf } from "./store.ts";

/** Puts a person's tool up for review. The same tool again gets the review that is waiting. */
export async function submitTool(team: TeamContext, requesterId: string, input: ToolSource): Promise<Action> {
  if (!team.settings.OSKI_ENABLE_CODEGEN) throw new Refusal("forbidden", CODEGEN_OFF);
  const preview = await withTimeout(MINUTE_MS, (signal) => reviewTool(team, input, signal));
  const waiting = pendingCalls(team, REVIEW_TOOL).find(
    (other) => other.taskId === null && other.preview.binding === preview.binding,
  );
  return (
    waiting ??
    submit(team, {
      caller: OSKI,
      agentId: OSKI,
      category: REVIEW_TOOL,
      tool: REVIEW_TOOL,
      declared: "irreversible",
      input,
      preview,
      context: "An admin submitted this tool for review.",
      requesterId,
      spender: { kind: "supervisor" },
      idempotencyKey: null,
      taskId: null,
      channel: null,
      threadTs: null,
      isPrivate: false,
      canUndo: false,
    })
  );
}

/** Every earlier version has had its review, so going back to one needs none. It enables nothing. */
export function rollBack(team: TeamContext, actor: string, name: string, to?: number): void {
  const live = getGenerated(team, name);
  const version = versionsOf(team, name).find((each) => each.version === (to ?? live.version - 1));
  if (!version) throw new Refusal("conflict", `${name} has no ${to ? `version ${to}` : "earlier version"}.`);
  makeLive(team, actor, version, live.disabledWhy);
}
