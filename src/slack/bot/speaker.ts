import type { PersonActor } from "../../core/actor.ts";
import { type Audience, audienceOf } from "../../core/audience.ts";
import { actionsShownIn } from "../../gate/store.ts";
import type { TeamContext } from "../../runtime/context.ts";
import type { Notice, Place } from "../../runtime/outbox.ts";

/** Who said a command, and where. `threadTs` is set only inside a thread. */
export interface Speaker {
  team: TeamContext;
  actor: PersonActor;
  place: Place;
  /** The message's Slack timestamp. A slash command has none. */
  ts?: string;
}

/** Null when the effect speaks for itself. */
export type CommandReply = (Notice & { isPrivate?: boolean }) | null;

/** Only the speaker reads the reply to a slash command. */
export function audienceHere({ actor, place, ts }: Speaker): Audience {
  return audienceOf(actor, ts === undefined ? null : place.channel);
}

export function shownHere({ team, place }: Speaker): ReturnType<typeof actionsShownIn> {
  return place.threadTs ? actionsShownIn(team, place.channel, place.threadTs) : [];
}
