import { eq, isNotNull, lte, min, sql } from "drizzle-orm";
import { nextDayStart } from "../core/time.ts";
import { headroom } from "../model/ledger.ts";
import { oneAtATime, type WorkSource } from "../runtime/alarm.ts";
import { perTeam, type TeamContext } from "../runtime/context.ts";
import { type Task, tasks } from "../runtime/tables/tasks.ts";
import { firstIn } from "../runtime/tasks.ts";
import { runTask } from "./run-task.ts";
import type { Progress } from "./tool-calls.ts";

const { placeholder } = sql;

const queries = perTeam(({ db }) => ({
  bySeq: db
    .select()
    .from(tasks)
    .where(eq(tasks.seq, placeholder("seq")))
    .prepare(),
  // The plus keeps SQLite on the small partial index, where it would walk every task in order.
  firstRetry: db
    .select({ seq: sql<number | null>`min(+${tasks.seq})` })
    .from(tasks)
    .where(lte(tasks.retryAt, placeholder("now")))
    .prepare(),
  firstThatFits: db
    .select({ seq: sql<number | null>`min(+${tasks.seq})` })
    .from(tasks)
    .where(lte(tasks.neededNanos, placeholder("nanos")))
    .prepare(),
  nextRetry: db
    .select({ at: min(tasks.retryAt) })
    .from(tasks)
    .where(isNotNull(tasks.retryAt))
    .prepare(),
  leastNeed: db
    .select({ nanos: min(tasks.neededNanos) })
    .from(tasks)
    .where(isNotNull(tasks.neededNanos))
    .prepare(),
}));

function isWaitingForBudget(team: TeamContext): boolean {
  return queries(team).leastNeed.get()?.nanos != null;
}

/**
 * The oldest task that can go on. One that waits for budget is chosen as soon as it fits, so a new day,
 * a higher cap and a freed reservation need no signal of their own.
 */
export function nextTask(team: TeamContext, now: number): Task | undefined {
  const { firstRetry, firstThatFits, bySeq } = queries(team);
  const fits = isWaitingForBudget(team)
    ? firstThatFits.get({ nanos: headroom(team, { kind: "task" }) })
    : undefined;
  const seq = Math.min(
    firstIn(team, "running"),
    firstIn(team, "queued"),
    firstRetry.get({ now })?.seq ?? Infinity,
    fits?.seq ?? Infinity,
  );
  return seq === Infinity ? undefined : bySeq.get({ seq });
}

function nextRetryAt(team: TeamContext): number | undefined {
  return queries(team).nextRetry.get()?.at ?? undefined;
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
      return Math.min(nextRetryAt(team) ?? Infinity, newDay);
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
