import { Cron } from "croner";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { localTime } from "../../core/time.ts";

/** Either a five-field cron pattern or one ISO time, on the clocks of a time zone. */
export interface Timing {
  cron: string | null;
  at: string | null;
  timezone: string;
}

function toCron({ cron, at, timezone }: Timing): Cron {
  try {
    return new Cron(cron ?? at ?? "", { timezone, mode: "5-part" });
  } catch (cause) {
    throw new Refusal("invalid_input", `Not a valid time: ${messageOf(cause)}`, { cause });
  }
}

/**
 * The first run after `now`. When clocks go back, the local time of the last run comes round again;
 * it is skipped, so that a run fires once.
 */
export function nextRun(timing: Timing, now: number, lastRun?: number): number | null {
  const lastLocal = lastRun === undefined ? "" : localTime(lastRun, timing.timezone);
  const cron = toCron(timing);
  let run = cron.nextRun(new Date(now));
  while (run && (run.getTime() <= now || localTime(run.getTime(), timing.timezone) <= lastLocal)) {
    run = cron.nextRun(run);
  }
  return run?.getTime() ?? null;
}

export function nextRuns(timing: Timing, now: number, count: number): number[] {
  const runs: number[] = [];
  for (let run = nextRun(timing, now); run !== null && runs.length < count; run = nextRun(timing, run, run)) {
    runs.push(run);
  }
  return runs;
}

export function describeTiming(timing: Timing): string {
  const when = timing.cron ? (toCron(timing).describe() ?? timing.cron) : `Once, at ${timing.at}`;
  return `${when} (${timing.timezone})`;
}
