import { isDeepStrictEqual } from "node:util";
import { OSKI } from "../core/actor.ts";
import type { ActionInput } from "../core/fields.ts";
import { Refusal } from "../core/refusal.ts";
import { stringifyMasked } from "../core/secrets.ts";
import { clip } from "../core/text.ts";
import { moveAction } from "../gate/lifecycle.ts";
import { actionsOfTask, actionsShownIn } from "../gate/store.ts";
import { fingerprintOf, submit } from "../gate/submit.ts";
import type { Action, Preview } from "../gate/tables.ts";
import type { TeamContext } from "../runtime/context.ts";
import type { Task } from "../runtime/tables/tasks.ts";
import { getTask } from "../runtime/tasks.ts";
import { isPrivateChannel } from "../slack/api/channels.ts";
import { categoryOf } from "./catalog.ts";
import { threadEndOf } from "./steps.ts";
import { endTask } from "./task-state.ts";
import type { ActionTool } from "./tool.ts";
import { readContext, type ToolRequest } from "./tool-context.ts";

export async function previewOf(
  team: TeamContext,
  tool: ActionTool<unknown>,
  input: ActionInput,
  request: ToolRequest,
  signal: AbortSignal,
): Promise<Preview> {
  const preview = (await tool.preview?.(input, readContext(team, tool, request, signal))) ?? {
    summary: `Run ${tool.name}`,
  };
  // A diff can quote a file that holds a credential.
  return JSON.parse(stringifyMasked(preview, team.secrets));
}

function refuseRepeat(team: TeamContext, task: Task, isAlike: (other: Action) => boolean): void {
  const earlier = actionsOfTask(team, task.id).filter(isAlike);
  if (earlier.some(({ state }) => state === "rejected")) {
    throw new Refusal(
      "forbidden",
      "A person has rejected this in this task. It was not proposed again. Tell them so.",
    );
  }
  if (earlier.some(({ state }) => state === "cancelled")) {
    throw new Refusal("forbidden", "This was withdrawn or replaced. It was not proposed again.");
  }
  if (earlier.some(({ state }) => state === "unknown")) {
    throw new Refusal(
      "forbidden",
      "An earlier try may have happened, and a person is checking. It was not proposed again.",
    );
  }
}

function replaceEarlierDrafts(team: TeamContext, task: Task, isAlike: (other: Action) => boolean): void {
  if (!task.replyChannel || !task.replyThreadTs) return;
  for (const other of actionsShownIn(team, task.replyChannel, task.replyThreadTs)) {
    if (other.state !== "pending" || other.taskId === task.id || !isAlike(other)) continue;
    moveAction(team, other, "cancel", OSKI, { reason: "Replaced by a revised draft in this thread." });
    // With nothing else to wait for, the earlier task has been overtaken by this one.
    if (other.taskId && getTask(team, other.taskId).state === "queued")
      endTask(team, other.taskId, "cancelled", null);
  }
}

/** Puts a tool call before the gate. `callKey` names the call, so that a restart finds the same action. */
export async function propose(
  team: TeamContext,
  task: Task,
  call: { tool: ActionTool<unknown>; input: ActionInput; callKey: string },
  signal: AbortSignal,
): Promise<Action> {
  const { tool, input } = call;
  const category = categoryOf(tool);
  const request = { requesterId: task.requesterId, taskId: task.id };
  const [preview, isPrivate] = await Promise.all([
    previewOf(team, tool, input, request, signal),
    task.replyChannel !== null && isPrivateChannel(team, task.replyChannel),
  ]);
  const declared = tool.irreversibility ?? null;
  const fingerprint = fingerprintOf({ category, input, declared });
  // Rewording changes an input but not its target. With no target, only the same input is the same action.
  const isAlike = (other: Action): boolean =>
    other.category === category &&
    (preview.target
      ? other.preview.target === preview.target
      : other.fingerprint === fingerprint || isDeepStrictEqual(other.input, input));
  refuseRepeat(team, task, isAlike);
  signal.throwIfAborted();
  return submit(team, {
    ...request,
    caller: OSKI,
    agentId: OSKI,
    category,
    tool: tool.name,
    declared,
    input,
    preview,
    context: `${task.requesterName} asked: ${clip(task.text, 4000)}`,
    thread: threadEndOf(team, task.id),
    idempotencyKey: call.callKey,
    channel: task.replyChannel,
    threadTs: task.replyThreadTs,
    isPrivate,
    canUndo: tool.undo !== undefined,
    spender: { kind: "supervisor" },
    beforeStoring() {
      signal.throwIfAborted();
      replaceEarlierDrafts(team, task, isAlike);
    },
  });
}
