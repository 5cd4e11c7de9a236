// Turns what an admin typed, a name, an id or Slack's markup, into Slack's ids.
import type { Actor } from "../../core/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { canSeeChannel } from "../../slack/api/audience.ts";
import { idOfName, lookUpChannel } from "../../slack/api/channels.ts";
import { refusalCodeOf } from "../../slack/api/client.ts";
import { userGroups } from "../../slack/api/folder-audience.ts";
import { FRESH_TO_DECIDE_MS, findUserIds, lookUpPerson, toActor } from "../../slack/api/people.ts";
import { FRESH } from "../../slack/api/shared-channels.ts";

export interface Reader {
  id: string;
  name: string;
}

function bare(typed: string): string {
  return typed.trim().replace(/^<?(!subteam\^|[#@])?|(\|[^>]*)?>$/g, "");
}

function unknown(message: string): Refusal {
  return new Refusal("invalid_input", `${message} Nothing was changed.`);
}

export async function findPerson(team: TeamContext, typed: string): Promise<Reader> {
  const wanted = bare(typed);
  const isWanted = (name?: string): boolean => name?.toLowerCase() === wanted.toLowerCase();
  const ids = /^[UW][A-Z0-9_]+$/.test(wanted)
    ? [wanted]
    : await findUserIds(
        team,
        (user) => !user.deleted && [user.name, user.real_name, user.profile?.display_name].some(isWanted),
      );
  const [id, other] = ids ?? [];
  if (other)
    throw unknown(`Several people are called "${typed}". Give the member ID from their Slack profile.`);
  const person = id && toActor(team, await lookUpPerson(team, id, FRESH_TO_DECIDE_MS));
  if (!person || person.isGuest) throw unknown(`"${typed}" is not a full member of this workspace.`);
  return { id: person.id, name: `@${person.name}` };
}

export async function findGroups(team: TeamContext, list: string[]): Promise<Reader[]> {
  if (list.length === 0) return [];
  const groups = await userGroups(team, "", FRESH).catch((error: unknown) => {
    const code = refusalCodeOf(error);
    if (!code) throw error;
    throw unknown(
      `Slack would not list the user groups (${code}). They need a paid plan and the scope usergroups:read, which oski doctor checks.`,
    );
  });
  return list.map((typed) => {
    const wanted = bare(typed);
    const group = groups.find(({ id, handle }) => id === wanted || handle === wanted.toLowerCase());
    if (!group?.id) throw unknown(`There is no user group "${typed}".`);
    return { id: group.id, name: `@${group.handle}` };
  });
}

/** A private channel that the admin is not in is refused as if it did not exist, unless it is listed already. */
export async function findChannel(
  team: TeamContext,
  actor: Actor,
  typed: string,
  listed: string[],
): Promise<Reader> {
  const wanted = bare(typed);
  const id = /^[CG][A-Z0-9_]+$/.test(wanted) ? wanted : await idOfName(team, wanted.toLowerCase(), FRESH);
  const channel = id && (await lookUpChannel(team, id, FRESH));
  if (!channel || !(listed.includes(channel.id) || (await canSeeChannel(team, actor, channel.id))))
    throw unknown(`There is no channel "${typed}". If it is private, you and Oski must both be in it.`);
  return { id: channel.id, name: channel.label };
}
