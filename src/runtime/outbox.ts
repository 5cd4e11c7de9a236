import { newId } from "../core/ids.ts";
import type { TeamContext } from "./context.ts";
import { addJob, jobKind } from "./jobs.ts";
import { claimOnce } from "./meta.ts";

/** Where a message goes. A user id as the channel means a direct message to that person. */
export interface Place {
  channel: string;
  threadTs?: string | null;
}

export interface Button {
  label: string;
  /** What the click does. */
  id: string;
  value: string;
}

export interface Notice {
  /** Markdown. */
  text: string;
  button?: Button;
  /** People whom it may notify. Any other mention in the text is shown as text. */
  mentions?: string[];
  /** Where a guest would read it, only the person whom it is for does. */
  isForMembers?: boolean;
}

export const postJob = jobKind<{ tag: string; place: Place; notice: Notice; fallbackUserId?: string }>(
  "post",
);
export const whisperJob = jobKind<{ place: Place; userId: string; text: string }>("whisper");
export const tellAdminsJob = jobKind<Notice>("tell_admins");

/** Messages to one thread keep their order. A delay in one thread holds up no other. */
export function laneOf(place: Place): string {
  return `thread:${place.channel}:${place.threadTs ?? ""}`;
}

/** Posts once. If Oski cannot post there, `fallbackUserId` gets it by direct message. */
export function post(team: TeamContext, place: Place, notice: Notice, fallbackUserId?: string): void {
  addJob(team, postJob, { tag: newId("post"), place, notice, fallbackUserId }, { lane: laneOf(place) });
}

/** Shows a message to one person only. */
export function whisper(team: TeamContext, place: Place, userId: string, text: string): void {
  addJob(team, whisperJob, { place, userId, text }, { lane: `whisper:${userId}` });
}

/** Tells the admins once for each key: in the team's channel, or else by direct message. */
export function tellAdminsOnce(team: TeamContext, key: string, notice: Notice): void {
  if (claimOnce(team, `admins:${key}`)) addJob(team, tellAdminsJob, notice, { lane: "admins" });
}
