import { Refusal } from "../../core/refusal.ts";
import { SECOND_MS } from "../../core/time.ts";
import { perTeam, type TeamContext } from "../../runtime/context.ts";
import { lookUpChannel } from "./channels.ts";
import type { IncomingMessage } from "./events.ts";

/** Long enough that a quick answer rests on its question's event, and needs no lookup. */
const TRUSTED_FOR_MS = 15 * SECOND_MS;
/** As a `maxAgeMs`: ask Slack now. */
export const FRESH = 0;

export const NOW_SHARED = "it is now shared with another organisation";

/** By channel: when a message was last written there while it was not shared. */
const unsharedAt = perTeam(() => new Map<string, number>());

/** Every message event says whether its channel is shared. One that comes late says so of an earlier time. */
export function noteSharing(team: TeamContext, { channel, ts, isShared }: IncomingMessage): void {
  if (isShared) unsharedAt(team).set(channel, -Infinity);
  else unsharedAt(team).set(channel, Math.min(Number(ts) * SECOND_MS, Date.now()));
}

/** Whether people of another organisation can read a channel. */
export async function isSharedChannel(
  team: TeamContext,
  channel: string,
  maxAgeMs = TRUSTED_FOR_MS,
): Promise<boolean> {
  const heardAt = unsharedAt(team).get(channel);
  if (heardAt !== undefined && Date.now() - heardAt < maxAgeMs) return false;
  // An event that said "shared" outdates any lookup before it.
  const found = await lookUpChannel(team, channel, heardAt === -Infinity ? FRESH : maxAgeMs);
  if (found?.isShared) unsharedAt(team).delete(channel);
  return found?.isShared ?? false;
}

export async function refuseIfShared(team: TeamContext, channel: string, maxAgeMs?: number): Promise<void> {
  if (await isSharedChannel(team, channel, maxAgeMs)) throw new Refusal("forbidden", NOW_SHARED);
}
