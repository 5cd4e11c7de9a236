import { LIMITS } from "../core/limits.ts";
import { callAnthropic, type ModelRequest, textOf } from "../model/anthropic.ts";
import { maxTokensOf } from "../model/metered.ts";
import type { Nanos } from "../model/prices.ts";
import { type Conversation, loadMediaBlock, type Reply } from "./conversation.ts";
import { answerToolCalls, type Run } from "./tool-calls.ts";

/** Why a run of the loop stopped. `text` is what the model had said by then. */
export type Ending =
  | {
      kind: "answered" | "answered_at_limit" | "out_of_calls" | "out_of_tokens" | "out_of_context";
      text: string;
    }
  | { kind: "refused"; text: string; why?: string }
  | { kind: "awaits_actions" }
  | { kind: "unaffordable"; fits: "another_day" | "never"; neededNanos: Nanos };

const LAST_CALL =
  "This is your last turn. Use no more tools: answer now with what you have, and say what is left undone.";

/** One reply's text, with that of the paused replies that led up to it. */
function textAt(replies: Reply[], last: number): string {
  const first =
    replies.findLastIndex((reply, index) => index < last && reply.stopReason !== "pause_turn") + 1;
  return replies
    .slice(first, last + 1)
    .map((reply) => textOf(reply.content))
    .join("");
}

/** The latest text that the model wrote, for a task that ends without its answer. */
export function textSoFar({ replies }: Conversation): string {
  return textAt(
    replies,
    replies.findLastIndex((reply) => textOf(reply.content).trim() !== ""),
  );
}

/** Undefined while the task should go on. It reads only what is stored, so a restart ends the same way. */
function endingOf(conversation: Conversation): Ending | undefined {
  const reply = conversation.replies.at(-1);
  if (!reply) return undefined;
  const text = textSoFar(conversation);
  // An earlier "I am posting it now" is no answer: the post may have been rejected since.
  const answer = textAt(conversation.replies, conversation.replyCount - 1);
  const isLast = conversation.replyCount >= LIMITS.modelCallsPerTask;
  const goesOn: Ending | undefined = isLast ? { kind: "out_of_calls", text } : undefined;
  const hasCalls = reply.content.some((block) => block.type === "tool_use");
  switch (reply.stopReason) {
    case "max_tokens":
      return { kind: "out_of_tokens", text };
    case "model_context_window_exceeded":
      return { kind: "out_of_context", text };
    case "refusal":
      return { kind: "refused", text, why: reply.refusal };
    case "pause_turn":
    case "schema_enforcement_failed":
      return goesOn;
    case "tool_use":
      return hasCalls ? goesOn : { kind: "answered", text: answer };
    default:
      return { kind: isLast ? "answered_at_limit" : "answered", text: answer };
  }
}

async function callModel({ team, task, conversation, progress, signal }: Run): Promise<Ending | undefined> {
  const { settings } = team;
  const callsMade = conversation.replyCount;
  const isLast = callsMade === LIMITS.modelCallsPerTask - 1;
  if (isLast && conversation.lastStep?.kind !== "request")
    conversation.append({ kind: "request", text: LAST_CALL });

  const request: ModelRequest = {
    model:
      callsMade < LIMITS.cheapModelCalls
        ? settings.ANTHROPIC_MODEL_DEFAULT
        : settings.ANTHROPIC_MODEL_REASONING,
    max_tokens: settings.OSKI_MAX_OUTPUT_TOKENS,
    // One breakpoint for the prefix that all tasks share, and one that follows this conversation.
    system: [{ type: "text", text: conversation.prompt.system, cache_control: { type: "ephemeral" } }],
    cache_control: { type: "ephemeral" },
    tools: conversation.prompt.tools,
    ...(isLast && { tool_choice: { type: "none" } }),
    messages: await conversation.toMessages(),
  };
  const { media } = conversation;
  const maxPromptTokens = media.reduce((sum, { maxTokens }) => sum + maxTokens, maxTokensOf(request));
  if (media.length > 0)
    request.messages = await conversation.toMessages((stored) => loadMediaBlock(team, stored));

  const charge = {
    spender: { kind: "task" },
    purpose: "task",
    payer: task.requesterId,
    taskId: task.id,
  } as const;
  const called = await callAnthropic(team, charge, request, {
    signal,
    maxPromptTokens,
    onText: (text) => progress.addText(text),
  });
  if ("unaffordable" in called)
    return { kind: "unaffordable", fits: called.unaffordable, neededNanos: called.neededNanos };

  const { content, stop_reason: stopReason, stop_details: details } = called.reply;
  const reply: Reply = {
    kind: "reply",
    model: request.model,
    // A reply that broke its schema still counts as a call, but nothing in it is used.
    content: stopReason === "schema_enforcement_failed" ? [] : content,
    stopReason,
    refusal: details?.explanation ?? details?.category ?? undefined,
  };
  conversation.append(reply);
  return undefined;
}

/** Goes on from the last checkpoint until the task ends or must wait. Throws when a call fails or is aborted. */
export async function runLoop(run: Run): Promise<Ending> {
  for (;;) {
    const ending = endingOf(run.conversation);
    if (ending) return ending;
    if (run.conversation.openCalls().length > 0 && !(await answerToolCalls(run)))
      return { kind: "awaits_actions" };
    const interruption = await callModel(run);
    if (interruption) return interruption;
  }
}
