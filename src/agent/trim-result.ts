import type { Message } from "../core/messages.ts";
import { plural } from "../core/text.ts";
import { estimateTokens, maxPromptTokensOf, startWithin } from "../model/context-window.ts";
import type { TeamContext } from "../runtime/context.ts";
import type { Conversation } from "./conversation.ts";

/** One turn's results leave the rest for later turns, and for what the estimate misses. */
const TURN_SHARE = 0.7;
/** An error, or an action's outcome, always gets through. */
const MIN_TOKENS = 200;
/** A page seldom takes more than this share of what the budget reserves for it. */
const PDF_SHARE = 0.4;

function tokensOf(message: Message): number {
  if (message.role === "model") return estimateTokens(JSON.stringify(message.parts));
  const { maxTokens = 0, mediaType } = (message.role === "tool" && message.media) || {};
  return estimateTokens(message.text) + maxTokens * (mediaType === "application/pdf" ? PDF_SHARE : 1);
}

const sumOf = (messages: Message[]): number => messages.reduce((sum, one) => sum + tokensOf(one), 0);

/** The calls that are still open share what is left of the turn's room equally. */
function roomForResult(team: TeamContext, conversation: Conversation): number {
  const messages = conversation.toMessages();
  const turn = messages.findLastIndex(({ role }) => role === "model") + 1;
  const before = estimateTokens(JSON.stringify(conversation.prompt)) + sumOf(messages.slice(0, turn));
  const left = (maxPromptTokensOf(team.settings) - before) * TURN_SHARE - sumOf(messages.slice(turn));
  return Math.max(MIN_TOKENS, left / conversation.openCalls().length);
}

/** A result is trimmed before it is stored, since what the model has been sent can never change. */
export function trimToFit(team: TeamContext, conversation: Conversation, text: string): string {
  if (estimateTokens(text) <= MIN_TOKENS) return text;
  const start = startWithin(text, roomForResult(team, conversation));
  if (start.length === text.length) return text;
  const lineEnd = start.lastIndexOf("\n");
  const kept = (lineEnd > start.length / 2 ? start.slice(0, lineEnd) : start).toWellFormed();
  const shown = `${kept.split("\n").length} of this result's ${plural(text.split("\n").length, "line")}`;
  return `${kept}\n[Trimmed to fit your context: you have only the first ${shown}. Search or read a smaller part for the rest, or say that you did not see it all.]`;
}
