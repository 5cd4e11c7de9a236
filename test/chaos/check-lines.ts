import type { Evidence } from "./evidence.ts";
import { isToldToReadAgain, LOG, lineOf } from "./work.ts";

/** The lines of the tasks that have a write to the shared file in one of these states. */
function linesOfWrites({ actions, tasks }: Evidence, ...states: string[]): string[] {
  const nameOfTask = new Map(tasks.map(({ id, name }) => [id, name]));
  return actions
    .filter(({ target, state }) => target === LOG && states.includes(state))
    .map(({ taskId }) => lineOf(nameOfTask.get(taskId)));
}

export function* lines(evidence: Evidence) {
  const found = evidence.log.split("\n").filter(Boolean);
  for (const line of [...linesOfWrites(evidence, "succeeded"), ...evidence.syncedLines])
    if (!found.includes(line)) yield `"${line}" was reported as done, and is not in ${LOG}`;
  const mayBeThere = linesOfWrites(evidence, "succeeded", "unknown");
  for (const line of found)
    if (line.startsWith("Task") && !mayBeThere.includes(line))
      yield `"${line}" is in ${LOG}, and was reported as not written`;
}

/** How often the writers got through, and how often they got in each other's way. */
export function summarizeLines(evidence: Evidence) {
  return {
    byTasks: linesOfWrites(evidence, "succeeded").length,
    bySync: evidence.syncedLines.size,
    staleWrites: evidence.modelCalls.filter(({ request }) => request.toolResults.some(isToldToReadAgain))
      .length,
    staleSyncs: evidence.syncConflicts.length,
  };
}
