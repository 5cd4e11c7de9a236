import { and, eq } from "drizzle-orm";
import { OSKI } from "../core/actor.ts";
import { moveAction } from "../gate/lifecycle.ts";
import { type Action, actions } from "../gate/tables.ts";
import type { TeamContext } from "../runtime/context.ts";

export function pendingCalls({ db }: TeamContext, tool: string): Action[] {
  const isPendingCall = and(eq(actions.caller, OSKI), eq(actions.state, "pending"), eq(actions.tool, tool));
  return db.select().from(actions).where(isPendingCall).all();
}

/** Cancels the pending calls of a tool that is no longer what their cards show. It moves no trust. */
export function withdrawCalls(team: TeamContext, tool: string, reason: string): void {
  for (const action of pendingCalls(team, tool)) moveAction(team, action, "cancel", OSKI, { reason });
}
