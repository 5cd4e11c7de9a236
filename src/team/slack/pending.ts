import { viewAction } from "../../actions/view.ts";
import { readWaiting, type Waiting } from "../../actions/waiting.ts";
import { describeWaiting } from "../../core/waiting.ts";
import { bullets, describeAction } from "../../slack/reports.ts";
import { actionOperations } from "../operations/actions.ts";
import { requireAccess } from "../operations/operation.ts";
import type { Speaker } from "./speaker.ts";

const LISTED = 50;

/** In a channel everyone reads the reply, so it neither names nor counts another private conversation. */
export function readWaitingHere({ team, actor, place, ts }: Speaker, limit = 0): Promise<Waiting> {
  requireAccess(actor, actionOperations.listActions);
  const isReadAlone = ts === undefined || place.channel.startsWith("D");
  return readWaiting(team, actor, { limit, saidIn: isReadAlone ? undefined : place.channel });
}

export async function listPending(speaker: Speaker): Promise<string> {
  const waiting = await readWaitingHere(speaker, LISTED);
  const lines = waiting.actions.map((action) => describeAction(viewAction(speaker.team, action, "action")));
  const more = waiting.forYou - lines.length;
  if (more > 0) lines.push(`and ${more.toLocaleString("en-US")} more, in the console`);
  return `${describeWaiting(waiting)}\n${bullets(lines, "", Infinity)}`.trim();
}
