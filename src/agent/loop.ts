import { LIMITS } from "../core/limits.ts";
import { callsIn, textIn } from "../core/messages.ts";
import { agentModel, callModel } from "../model/metered.ts";
import type { Nanos } from "../model/prices.ts";
import type { Conversation, Reply } from "./conversation.ts";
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
  const first = replies.findLastIndex((reply, index) => index < last && reply.stop !== "paused") + 1;
  return replies
    .slice(first, last + 1)
    .map((reply) => textIn(reply.parts))
    .join("");
}

/** The latest text that the model wrote, for a task that ends without its answer. */
export function textSoFar({ replies }: Conversation): string {
  return textAt(
    replies,
    replies.findLastIndex((reply) => textIn(reply.parts).trim() !== ""),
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
  switch (reply.stop) {
    case "output_limit":
      return { kind: "out_of_tokens", text };
    case "context_limit":
      return { kind: "out_of_context", text };
    case "refused":
      return { kind: "refused", text, why: reply.refusal };
    case "paused":
    case "invalid":
      return goesOn;
    case "calls":
      return callsIn(reply.parts).length > 0 ? goesOn : { kind: "answered", text: answer };
    case "done":
      return { kind: isLast ? "answered_at_limit" : "answered", text: answer };
  }
}

async function takeTurn({ team, task, conversation, progress, signal }: Run): Promise<Ending | undefined> {
  const callsMade = conversation.replyCount;
  const isLast = callsMade === LIMITS.modelCallsPerTask - 1;
  if (isLast && conversation.lastStep?.kind !== "request")
    conversation.append({ kind: "request", text: LAST_CALL });

  const model = agentModel(team, callsMade < LIMITS.cheapModelCalls ? "DEFAULT" : "REASONING");
  const charge = {
    spender: { kind: "task" },
    purpose: "task",
    payer: task.requesterId,
    taskId: task.id,
  } as const;
  const called = await callModel(team, charge, model, {
    ...conversation.prompt,
    messages: conversation.toMessages(),
    mediaData: await conversation.loadMedia(),
    maxOutputTokens: team.settings.OSKI_MAX_OUTPUT_TOKENS,
    mustAnswer: isLast,
    signal,
    onText: (text) => progress.addText(text),
  });
  if ("unaffordable" in called)
    return { kind: "unaffordable", fits: called.unaffordable, neededNanos: called.neededNanos };
  conversation.append({ kind: "reply", model: model.id, ...called.reply });
  return undefined;
}

/** Goes on from the last checkpoint until the task ends or must wait. Throws when a call fails or is aborted. */
export async function runLoop(run: Run): Promise<Ending> {
  for (;;) {
    const ending = endingOf(run.conversation);
    if (ending) return ending;
    if (run.conversation.openCalls().length > 0 && !(await answerToolCalls(run)))
      return { kind: "awaits_actions" };
    const interruption = await takeTurn(run);
    if (interruption) return interruption;
  }
}
