import { isNotNull, lte, min, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { nextDayStart } from "../core/time.ts";
import { headroom } from "../model/ledger.ts";
import { oneAtATime, type WorkSource } from "../runtime/alarm.ts";
import { perTeam, type TeamContext } from "../runtime/context.ts";
import { type Task, tasks } from "../runtime/tables/tasks.ts";
import { firstIn, taskRows } from "../runtime/tasks.ts";
import { runTask } from "./run-task.ts";
import type { Progress } from "./tool-calls.ts";

/** Two questions about the tasks that wait for a column's value to be reached. */
function waitersOn(column: SQLiteColumn) {
  return perTeam(({ db }) => ({
    least: db
      .select({ value: min(column).mapWith(Number) })
      .from(tasks)
      .where(isNotNull(column))
      .prepare(),
    // The plus keeps SQLite on the small partial index, where it would walk every task in order.
    first: db
      .select({ seq: sql<number | null>`min(+${tasks.seq})` })
      .from(tasks)
      .where(lte(column, sql.placeholder("reached")))
      .prepare(),
  }));
}

const forRetry = waitersOn(tasks.retryAt);
const forBudget = waitersOn(tasks.neededNanos);

function isWaitingForBudget(team: TeamContext): boolean {
  return forBudget(team).least.get()?.value != null;
}

/**
 * The oldest task that can go on. One that waits for budget is chosen as soon as it fits, so a new day,
 * a higher cap and a freed reservation need no signal of their own.
 */
export function nextTask(team: TeamContext, now: number): Task | undefined {
  const fits = isWaitingForBudget(team)
    ? forBudget(team).first.get({ reached: headroom(team, { kind: "task" }) })
    : undefined;
  const seq = Math.min(
    firstIn(team, "running"),
    firstIn(team, "queued"),
    forRetry(team).first.get({ reached: now })?.seq ?? Infinity,
    fits?.seq ?? Infinity,
  );
  return seq === Infinity ? undefined : taskRows.find(team, { seq });
}

const UNWATCHED: Progress = { addText() {}, showStep() {} };

/** One task at a time, oldest first. `watch` shows the progress of one that is answered in Slack. */
export function queueWork(
  team: TeamContext,
  watch: (team: TeamContext, task: Task) => Progress & { close(): unknown },
): WorkSource {
  // The alarm asks and then begins, with nothing between.
  let task: Task | undefined;
  return oneAtATime(team, "queue", {
    nextAt(now, { mayStartLongWork }) {
      if (!mayStartLongWork) return undefined;
      task = nextTask(team, now);
      if (task) return now;
      const newDay = isWaitingForBudget(team) ? nextDayStart(now, team.settings.OSKI_TIMEZONE) : Infinity;
      return Math.min(forRetry(team).least.get()?.value ?? Infinity, newDay);
    },
    async run() {
      if (!task) return;
      const live = task.replyChannel ? watch(team, task) : undefined;
      try {
        await runTask(team, task, live ?? UNWATCHED);
      } finally {
        void live?.close();
      }
    },
  });
}
