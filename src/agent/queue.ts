import { nextDayStart } from "../core/time.ts";
import { oneAtATime, type WorkSource } from "../runtime/alarm.ts";
import type { TeamContext } from "../runtime/context.ts";
import type { Task } from "../runtime/tables/tasks.ts";
import { isWaitingForBudget, nextRetryAt, nextTask } from "../runtime/tasks.ts";
import { startLiveReply } from "../slack/bot/live-reply.ts";
import { runTask } from "./run-task.ts";
import type { Progress } from "./tool-calls.ts";

const UNWATCHED: Progress = { addText() {}, showStep() {} };

/** One task at a time, oldest first. */
export function queueWork(team: TeamContext): WorkSource {
  // The alarm asks and then begins, with nothing between.
  let task: Task | undefined;
  return oneAtATime(team, "queue", {
    nextAt(now, { mayStartLongWork }) {
      if (!mayStartLongWork) return undefined;
      task = nextTask(team, now);
      if (task) return now;
      const newDay = isWaitingForBudget(team) ? nextDayStart(now, team.settings.OSKI_TIMEZONE) : Infinity;
      return Math.min(nextRetryAt(team) ?? Infinity, newDay);
    },
    async run() {
      if (!task) return;
      const live = task.replyChannel ? startLiveReply(team, task) : undefined;
      try {
        await runTask(team, task, live ?? UNWATCHED);
      } finally {
        void live?.close();
      }
    },
  });
}
