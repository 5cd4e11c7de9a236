import { type Actor, isAdmin } from "../core/actor.ts";
import { getAction, noSuchAction } from "../db/actions.ts";
import type { TeamContext } from "../db/context.ts";
import type { Action } from "../db/schema/actions.ts";
import { isPrivateChannel, membersOf } from "../slack/channels.ts";
import { explainSlackError } from "../slack/client.ts";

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
export type Sight = "all" | "action" | "none";

export async function sightOf(team: TeamContext, actor: Actor, action: Action): Promise<Sight> {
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
export async function requireSight(team: TeamContext, actor: Actor, actionId: string): Promise<Sight> {
  const sight = await sightOf(team, actor, getAction(team, actionId));
  if (sight === "none") throw noSuchAction(actionId);
  return sight;
}
