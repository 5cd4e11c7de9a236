import { oneAtATime, type WorkSource } from "../runtime/alarm.ts";
import type { TeamContext } from "../runtime/context.ts";
import { workspaceOf } from "./team-workspace.ts";

const BEHIND_KEY = "index-is-behind";

function isBehind({ storage }: TeamContext): boolean {
  return storage.kv.get<boolean>(BEHIND_KEY) ?? false;
}

function setBehind(team: TeamContext, value: boolean): void {
  if (isBehind(team) === value) return;
  team.storage.kv.put(BEHIND_KEY, value);
  team.wake();
}

/** Has the alarm bring the search index in step with R2. */
export function startReconciling(team: TeamContext): void {
  setBehind(team, true);
}

async function reconcileStep(team: TeamContext): Promise<void> {
  const { done } = await workspaceOf(team).reconcile();
  setBehind(team, !done);
}

/** For the cron trigger. An idle team's index is in step, and then this stores nothing for the alarm. */
export async function lookAtFiles(team: TeamContext): Promise<void> {
  if (!isBehind(team)) await reconcileStep(team);
}

/**
 * An alarm has 30 s of CPU and 10,000 subrequests, and a deployed clock stands still during computation,
 * so time cannot say when to stop. A step is bounded by its work, and each alarm takes at most one.
 */
export function reindexWork(team: TeamContext): WorkSource {
  // The alarm asks and then begins, with nothing between.
  let askedIn: number | undefined;
  let steppedIn: number | undefined;
  return oneAtATime(team, "reindex", {
    nextAt(now, { mayStartLongWork, alarmNumber }) {
      askedIn = alarmNumber;
      return isBehind(team) && mayStartLongWork && alarmNumber !== steppedIn ? now : undefined;
    },
    run() {
      steppedIn = askedIn;
      return reconcileStep(team);
    },
  });
}
