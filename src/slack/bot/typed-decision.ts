import { Refusal } from "../../core/refusal.ts";
import { MINUTE_MS, SECOND_MS } from "../../core/time.ts";
import { validate } from "../../core/validate.ts";
import { requireVisible } from "../../gate/access.ts";
import { decide, expireIfDue } from "../../gate/decide.ts";
import { CHANNEL_CARDS_LANE, showActionJob } from "../../gate/lifecycle.ts";
import { decisionInput } from "../../gate/schemas.ts";
import { actionsShownIn, cardsOf, getAction } from "../../gate/store.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { jobsUnderWay } from "../../runtime/jobs.ts";
import { requireAccess } from "../../runtime/operation.ts";
import { laneOf } from "../../runtime/outbox.ts";
import { operations } from "../../team/operations.ts";
import type { IncomingMessage } from "../api/events.ts";
import { sendCardJob } from "./cards.ts";
import type { Command } from "./parse-command.ts";
import * as reports from "./reports.ts";
import { type CommandReply, type Speaker, shownHere } from "./speaker.ts";

/**
 * People can see a card, and answer it, before Slack has told Oski that it was posted. Gives the lane that
 * is posting a card which this message may answer.
 */
export function laneOfUnconfirmedCard(team: TeamContext, message: IncomingMessage): string | undefined {
  const { channel, threadTs, ts } = message;
  // A card that begins a thread cannot be the one meant in a thread that has its card already.
  const mayBeUnderCard = actionsShownIn(team, channel, threadTs ?? "").length === 0;
  const lanes = [laneOf(message)];
  if (mayBeUnderCard) lanes.push(laneOf({ channel }));
  if (mayBeUnderCard && channel === team.settings.OSKI_SLACK_CHANNEL_ID) lanes.push(CHANNEL_CARDS_LANE);
  const posting = [
    ...jobsUnderWay(team, showActionJob).filter(({ lane }) => lanes.includes(lane)),
    ...(mayBeUnderCard && channel.startsWith("D") ? jobsUnderWay(team, sendCardJob) : []),
  ];
  // The minute allows for Slack's clock. Later actions do not count, so that a flood cannot hold a word for ever.
  const saidBy = Number(ts) * SECOND_MS + MINUTE_MS;
  return posting.find(
    ({ payload: { actionId } }) =>
      getAction(team, actionId).createdAt < saidBy &&
      !cardsOf(team, actionId).some((card) => card.channel === channel),
  )?.lane;
}

function couldHaveSeen({ team, ts }: Speaker, actionId: string, version: number): boolean {
  const saidAt = Number(ts ?? Infinity);
  // A second `send it` for the first release is no answer to why the action came back.
  if (saidAt * SECOND_MS < (getAction(team, actionId).recall?.at ?? 0)) return false;
  const cards = cardsOf(team, actionId);
  if (cards.length === 0) return version === 1;
  return cards.some((card) => card.version === version && card.showsSince <= saidAt);
}

export async function decideByWord(
  speaker: Speaker,
  command: Extract<Command, { name: "approve" | "reject" }>,
): Promise<CommandReply> {
  const { team, actor } = speaker;
  requireAccess(actor, operations.decideAction);
  const shown = shownHere(speaker);
  const pending = shown.filter((action) => action.state === "pending");
  if (!command.actionId && pending.length > 1) {
    const choices = pending.map((action) => `\`${command.name} ${action.id}\`: ${action.preview.summary}`);
    return { text: `Which one?\n${reports.bullets(choices, "")}` };
  }
  const actionId = command.actionId ?? (pending[0] ?? shown.at(-1))?.id;
  if (!actionId)
    return { text: "Nothing waits for a decision here. Answer in the action's thread, or say `pending`." };

  await requireVisible(team, actor, actionId);
  // Nothing is awaited from here on, so the action cannot be escalated between this look and the decision.
  const { verdict, state, version } = expireIfDue(team, actionId);
  if (verdict === "escalate" && state === "pending") {
    throw new Refusal(
      "forbidden",
      "This was escalated, so a typed word cannot decide it. An admin uses the card's buttons or its page.",
    );
  }
  if (state === "pending" && !couldHaveSeen(speaker, actionId, version)) {
    return { text: "You said that before the card showed what it does now. Read it, and then say it again." };
  }
  const reason = command.name === "reject" ? command.reason : undefined;
  decide(team, actor, validate(decisionInput, { actionId, version, decision: command.name, reason }));
  const isCardHere = shown.some((action) => action.id === actionId);
  return isCardHere
    ? null
    : { text: `${command.name === "approve" ? "Approved" : "Rejected"} \`${actionId}\`.` };
}
