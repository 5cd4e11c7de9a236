import { actionOperations } from "../../agent/action-operations.ts";
import { describeWaiting } from "../../gate/describe-waiting.ts";
import { viewAction } from "../../gate/view.ts";
import { readWaiting, type Waiting } from "../../gate/waiting.ts";
import { requireAccess } from "../../runtime/operation.ts";
import { audienceHere, type Speaker } from "./command.ts";
import { bullets, describeAction } from "./reports.ts";

const LISTED = 50;

/** In a channel everyone reads the reply, so it neither names nor counts another private conversation. */
export function readWaitingHere(speaker: Speaker, limit = 0): Promise<Waiting> {
  requireAccess(speaker.actor, actionOperations.listActions);
  return readWaiting(speaker.team, speaker.actor, { limit, audience: audienceHere(speaker) });
}

export async function listPending(speaker: Speaker): Promise<string> {
  const waiting = await readWaitingHere(speaker, LISTED);
  const lines = waiting.actions.map((action) => describeAction(viewAction(speaker.team, action, "action")));
  const more = waiting.forYou - lines.length;
  if (more > 0) lines.push(`and ${more.toLocaleString("en-US")} more, in the console`);
  return `${describeWaiting(waiting)}\n${bullets(lines, "", Infinity)}`.trim();
}
