// Claude Code cannot run a call that a person has edited. It is told their version, and makes a new call.
import { and, eq, gt, like } from "drizzle-orm";
import { moveAction } from "../../gate/lifecycle.ts";
import { type Action, actions } from "../../gate/tables.ts";
import type { TeamContext } from "../../runtime/context.ts";

const REASON = "It was edited, so Claude Code has to ask again with the new version.";

export function endEditedCall(team: TeamContext, action: Action): Action {
  const decidedBy = action.requesterId;
  return moveAction(team, action, "cancel", decidedBy, { decidedBy, reason: REASON });
}

/** Those that no request waited for when they were approved. Returns how many it ended. */
export function endLeftEditedCalls(team: TeamContext): number {
  const left = team.db
    .select()
    .from(actions)
    .where(
      and(
        eq(actions.state, "released"),
        gt(actions.version, 1),
        like(actions.idempotencyKey, "hook:%"),
        eq(actions.agentId, "claude-code"),
      ),
    )
    .limit(100)
    .all();
  for (const action of left) endEditedCall(team, action);
  return left.length;
}
