import { type Actor, isAdmin } from "../core/actor.ts";
import type { TeamContext } from "../runtime/context.ts";
import { isPrivateChannel, membersOf } from "../slack/api/channels.ts";
import { explainSlackError } from "../slack/api/client.ts";
import { getAction, noSuchAction } from "./store.ts";
import type { Action } from "./tables.ts";

/** Whether an actor may read what was said in a channel. An admin key is the operator's, who holds the data. */
export async function canSeeChannel(
  team: TeamContext,
  actor: Actor,
  channel: string | null,
): Promise<boolean> {
  if (actor.kind === "key") return isAdmin(actor);
  if (channel === null || !(await isPrivateChannel(team, channel))) return true;
  return (await membersOf(team, channel)).includes(actor.id);
}

/** `action` is the action without its conversation, for someone who was sent it to decide. */
export type Visibility = "all" | "action" | "none";

export async function visibilityOf(team: TeamContext, actor: Actor, action: Action): Promise<Visibility> {
  if (actor.kind === "key") return isAdmin(actor) || action.caller === actor.name ? "all" : "none";
  if (!action.isPrivate || actor.saysNo?.channel === action.channel) return "all";
  const isMember = await canSeeChannel(team, actor, action.channel).catch((error: unknown) => {
    const isKnownToIt = actor.id === action.requesterId || action.forwardedTo?.includes(actor.id);
    if (!actor.saysNo || !isKnownToIt || !explainSlackError(error)) throw error;
    return actor.id === action.requesterId;
  });
  if (isMember) return "all";
  return action.forwardedTo?.includes(actor.id) ? "action" : "none";
}

/** An action that the actor may not see is refused as if it did not exist. */
export async function requireVisible(team: TeamContext, actor: Actor, actionId: string): Promise<Visibility> {
  const visibility = await visibilityOf(team, actor, getAction(team, actionId));
  if (visibility === "none") throw noSuchAction(actionId);
  return visibility;
}
