import { LIMITS } from "../core/limits.ts";
import { originOf } from "../core/origin.ts";
import { messageOf, Outage, Refusal } from "../core/refusal.ts";
import { backoffMs, localDay, MINUTE_MS } from "../core/time.ts";
import { explainModelError, type ModelFailure } from "../model/failure.ts";
import { formatUsd, toUsd } from "../model/prices.ts";
import { log, type TeamContext } from "../runtime/context.ts";
import { tellAdminsOnce } from "../runtime/outbox.ts";
import type { Task } from "../runtime/tables/tasks.ts";
import { NOT_WAITING, stateOfTask, updateTask } from "../runtime/tasks.ts";
import { explainSlackError } from "../slack/api/client.ts";
import { openFence } from "../slack/api/split.ts";
import { Conversation } from "./conversation.ts";
import { type Ending, runLoop, textSoFar } from "./loop.ts";
import { endTask, suspendTask, waitOutOutage } from "./task-state.ts";
import type { Progress } from "./tool-calls.ts";

/** Failed calls in a row. A broken call is charged, and a person waits. */
const MAX_FAILURES = { charged: 4, asked: 6 };
/** About a day of tries. An error of no known cause may be an outage of storage, but a bug would never end. */
const MAX_UNEXPLAINED_FAILURES = 30;
const MAX_RETRY_AFTER_MS = 10 * MINUTE_MS;

function withNote(text: string, note: string): string {
  // An answer that was cut off inside a code fence would swallow the note.
  const fence = openFence(text);
  return text.trim() ? `${text}${fence ? `\n${fence.mark}` : ""}\n\n${note}` : note;
}

/** The one place that turns an ending into words for the person. */
function conclude(team: TeamContext, task: Task, ending: Ending): void {
  const fail = (text: string, note: string): void =>
    void endTask(team, task.id, "failed", withNote(text, note));
  const calls = `all ${LIMITS.modelCallsPerTask} model calls that a task may make`;
  switch (ending.kind) {
    case "answered":
      endTask(
        team,
        task.id,
        "done",
        ending.text.trim() ? ending.text : "I finished, but the model gave no answer in words.",
      );
      return;
    case "answered_at_limit":
      endTask(team, task.id, "done", withNote(ending.text, `I used ${calls}, so this may be incomplete.`));
      return;
    case "out_of_calls":
      return fail(ending.text, `I used ${calls} without finishing. Try a narrower request.`);
    case "out_of_tokens":
      return fail(
        ending.text,
        `The answer was cut off at the output limit of ${team.settings.OSKI_MAX_OUTPUT_TOKENS} tokens. Ask for a shorter one, or for the rest.`,
      );
    case "out_of_context":
      return fail(
        ending.text,
        "I had to stop: this task outgrew the model's context window. Try a narrower request.",
      );
    case "refused":
      return fail(
        ending.text,
        `The model refused to go on with this request${ending.why ? `: ${ending.why}` : "."}`,
      );
    case "awaits_actions":
      return suspendTask(team, task, { for: "approval" });
    case "unaffordable": {
      if (ending.fits === "another_day")
        return suspendTask(team, task, { for: "budget", neededNanos: ending.neededNanos });
      const [needed, cap] = [toUsd(ending.neededNanos), team.settings.OSKI_DAILY_USD_CAP].map(formatUsd);
      return fail(
        "",
        `This could never fit the daily budget: its next model call may cost up to ${needed}, and the cap is ${cap}. Ask for less, or have the cap raised.`,
      );
    }
  }
}

function retryOrFail(team: TeamContext, task: Task, error: unknown, soFar: string): void {
  log(team, "task.error", { task: task.id, error: messageOf(error) });
  if (error instanceof Refusal) return void endTask(team, task.id, "failed", withNote(soFar, error.message));
  const failure: ModelFailure = explainModelError(error) ?? {
    isTransient: true,
    why: "something went wrong inside Oski",
    retryAfterMs: 0,
    wasFree: true,
  };
  const failures = task.failures + 1;
  const fix = !failure.isTransient && failure.fix ? ` For the operator: ${failure.fix}` : "";
  if (fix)
    tellAdminsOnce(team, `key:${localDay(Date.now(), "UTC")}`, {
      text: `No task can run: ${failure.why}.${fix}`,
    });
  const isExplained = explainModelError(error) || explainSlackError(error) || error instanceof Outage;
  const mayBeOutage = (failure.isTransient || fix) && (isExplained || failures < MAX_UNEXPLAINED_FAILURES);
  if (originOf(task) === "schedule" && mayBeOutage) {
    // Of a fault inside Oski, it is not known whether the try paid for a model call.
    const known = failure.isTransient && explainModelError(error) ? failure : {};
    return waitOutOutage(team, task, explainSlackError(error) ? { wasFree: true } : known);
  }
  if (failure.isTransient && failures < (failure.wasFree ? MAX_FAILURES.asked : MAX_FAILURES.charged)) {
    updateTask(team, task.id, { failures });
    const pauseMs = Math.max(backoffMs(failures), Math.min(failure.retryAfterMs, MAX_RETRY_AFTER_MS));
    return suspendTask(team, task, { for: "retry", at: Date.now() + pauseMs });
  }
  const tries = failure.isTransient ? ` I tried ${failures} times. Please ask again later.` : fix;
  endTask(team, task.id, "failed", withNote(soFar, `I could not finish this: ${failure.why}.${tries}`));
}

/** Gives a task its turn: until it ends, must wait, is cancelled or runs out of time. */
export async function runTask(team: TeamContext, task: Task, progress: Progress): Promise<void> {
  // A task that is already running when its turn begins was cut off by a restart.
  const deaths = task.deaths + Number(task.state === "running");
  if (deaths >= LIMITS.taskDeaths) {
    endTask(
      team,
      task.id,
      "failed",
      "I was restarted three times while working on this, so I have given up on it. Please ask again.",
    );
    return;
  }
  updateTask(team, task.id, { state: "running", deaths, ...NOT_WAITING });
  if (deaths > task.deaths) await team.storage.sync();

  const startedAt = Date.now();
  const stop = new AbortController();
  const { signal } = stop;
  const isRunning = (): boolean => stateOfTask(team, task.id) === "running";
  const stopListening = team.signals.listen(task.id, () => isRunning() || stop.abort());
  const timer = setTimeout(() => stop.abort(), LIMITS.taskWorkMs - task.workMs);
  const aborted = new Promise<"aborted">((resolve) =>
    signal.addEventListener("abort", () => resolve("aborted")),
  );

  let conversation: Conversation | undefined;
  const work = async (): Promise<Ending> => {
    for (const { beforeTask } of team.features) if (beforeTask) await beforeTask(team, task);
    signal.throwIfAborted();
    conversation = await Conversation.open(team, task);
    return runLoop({ team, task, conversation, progress, signal });
  };
  // The race frees the queue even from a tool that ignores its signal.
  const outcome = await Promise.race([aborted, work().catch((error: unknown) => ({ error }))]);
  clearTimeout(timer);
  stopListening();
  if (!isRunning()) return;

  // Failures and waits for budget are counted from the last reply.
  const freshStart = conversation?.hasNewReply ? { failures: 0, budgetDeadline: null } : {};
  // A scheduled run that got no reply has done no work, however long it was kept waiting.
  const isStalled = originOf(task) === "schedule" && !conversation?.hasNewReply;
  updateTask(team, task.id, {
    workMs: task.workMs + (isStalled ? 0 : Date.now() - startedAt),
    ...freshStart,
  });
  const current = { ...task, ...freshStart };
  if (outcome !== "aborted" && "kind" in outcome) return conclude(team, current, outcome);
  const soFar = conversation ? textSoFar(conversation) : "";
  if (outcome !== "aborted") return retryOrFail(team, current, outcome.error, soFar);
  if (isStalled) return waitOutOutage(team, current, {});
  endTask(
    team,
    task.id,
    "failed",
    withNote(soFar, "I ran out of time: a task may work for 120 seconds. Try a narrower request."),
  );
}
