import { OSKI } from "../core/actor.ts";
import { moveAction } from "../gate/lifecycle.ts";
import { actionRows } from "../gate/store.ts";
import type { Action } from "../gate/tables.ts";
import type { TeamContext } from "../runtime/context.ts";

export function pendingCalls(team: TeamContext, tool: string): Action[] {
  return actionRows.all(team, { caller: OSKI, state: "pending", tool });
}

/** Cancels the pending calls of a tool that is no longer what their cards show. It moves no trust. */
export function withdrawCalls(team: TeamContext, tool: string, reason: string): void {
  for (const action of pendingCalls(team, tool)) moveAction(team, action, "cancel", OSKI, { reason });
}
