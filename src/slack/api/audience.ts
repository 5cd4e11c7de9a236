// Gathers the facts that `showingOf` needs from Slack, and only those that can change its answer.
import type { Actor } from "../../core/actor.ts";
import { type Audience, audienceOf, type Showing, showingOf } from "../../core/audience.ts";
import { MINUTE_MS } from "../../core/time.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { briefly, isPrivateChannel, membersOf } from "./channels.ts";
import { FRESH_TO_ASK_MS, findUserIds, lookUpPerson } from "./people.ts";

/** For what was said in a channel. What came from no channel is open to the team. */
export async function showingOfChannel(
  team: TeamContext,
  audience: Audience,
  channel: string | null,
): Promise<Showing> {
  const ifPublic = showingOf(audience, { kind: "team" });
  if (channel === null) return ifPublic;
  const ifPrivate = (members: string[]) => showingOf(audience, { kind: "conversation", channel, members });
  if (ifPrivate([]) === ifPublic || !(await isPrivateChannel(team, channel))) return ifPublic;
  return ifPrivate(await membersOf(team, channel));
}

export async function canSeeChannel(
  team: TeamContext,
  actor: Actor,
  channel: string | null,
): Promise<boolean> {
  return (await showingOfChannel(team, audienceOf(actor), channel)) !== "none";
}

/** A minute allows about a hundred lookups of a person, and twenty pages of the list. Approvals need both too. */
const MAX_LOOKUPS = 20;
const MAX_LIST_PAGES = 4;

const allGuests = briefly(MINUTE_MS, (team) =>
  findUserIds(
    team,
    (user) => !user.deleted && (user.is_restricted || user.is_ultra_restricted),
    MAX_LIST_PAGES,
  ),
);

/** Undefined if there are too many people to tell. */
export async function findGuests(team: TeamContext, members: string[]): Promise<string[] | undefined> {
  if (members.length === 0 || members.length > MAX_LOOKUPS) return allGuests(team, "");
  const people = await Promise.all(members.map((id) => lookUpPerson(team, id, FRESH_TO_ASK_MS)));
  return people.filter(({ standing }) => standing === "guest").map(({ id }) => id);
}

/** For what a full member has asked for, and a guest could not. */
export async function showingWithoutGuests(team: TeamContext, audience: Audience): Promise<Showing> {
  if (!audience.room) return "room";
  const { channel } = audience.room;
  const members = await membersOf(team, channel);
  const guests = await findGuests(team, members);
  if (guests?.length === 0) return "room";
  const allowed = [audience.askerId, ...members.filter((id) => guests && !guests.includes(id))];
  return showingOf({ ...audience, room: { channel, members } }, { kind: "people", members: allowed });
}
