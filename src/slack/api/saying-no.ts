// A no must get through while Slack is down. It allows nothing, so it may rest on what Oski last knew.

import type { PersonActor } from "../../core/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { SECOND_MS } from "../../core/time.ts";
import { unlessLate } from "../../core/timeout.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { explainSlackError } from "./client.ts";
import { FRESH_TO_DECIDE_MS, freshPerson, lookUpPerson, MEMBERS_ONLY, toActor } from "./people.ts";
import type { Person } from "./tables.ts";

/** Inside the three seconds that Slack gives a click. */
const LOOKUP_WAIT_MS = 1.5 * SECOND_MS;

/** Slack's word on a person if it comes in time, or else its last word, if that is no older than `maxAgeMs`. */
export async function lookUpOrRecall(team: TeamContext, id: string, maxAgeMs = Infinity): Promise<Person> {
  const lookUp = lookUpPerson(team, id, FRESH_TO_DECIDE_MS);
  const known = freshPerson(team, id, maxAgeMs);
  if (!known) return lookUp;
  try {
    return (await unlessLate(LOOKUP_WAIT_MS, lookUp)) ?? known;
  } catch (error) {
    if (!explainSlackError(error)) throw error;
    return known;
  }
}

export async function requireActorSayingNo(
  team: TeamContext,
  id: string,
  { maxAgeMs }: { maxAgeMs?: number } = {},
): Promise<PersonActor> {
  const actor = toActor(team, await lookUpOrRecall(team, id, maxAgeMs));
  if (!actor) throw new Refusal("forbidden", MEMBERS_ONLY);
  return { ...actor, saysNo: true };
}
