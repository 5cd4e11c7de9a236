import type { TeamContext } from "../runtime/context.ts";
import { findTask } from "../runtime/tasks.ts";
import { readSteps } from "./steps.ts";

/** About a thousand tokens, which each supervisor call for a request in a thread pays for. */
const THREAD_END_CHARACTERS = 4000;

/** The end of the thread as the task's model saw it, so that the supervisor knows what "yes please" agreed to. */
export function threadEndOf(team: TeamContext, taskId: string | null): string | undefined {
  const task = taskId ? findTask(team, taskId) : undefined;
  const [first] = task?.channel ? readSteps(team, task) : [];
  if (first?.kind !== "request") return undefined;
  // The thread comes before the request, and neither can write the other's tag there.
  const [beforeRequest = ""] = first.text.split("\n<request", 1);
  const thread = /^<thread>\n(.*)\n<\/thread>$/ms.exec(beforeRequest)?.[1];
  if (!thread || thread.length <= THREAD_END_CHARACTERS) return thread;
  return `[The start is left out.] ${thread.slice(-THREAD_END_CHARACTERS).toWellFormed()}`;
}
