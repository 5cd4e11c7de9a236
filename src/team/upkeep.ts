import { messageOf } from "../core/refusal.ts";
import { isSuspended } from "../features/installs/install.ts";
import { refreshBaseManual } from "../features/rules/manual.ts";
import { watchD1, watchFailures, watchQueue } from "../features/upkeep/alerts.ts";
import { pruneIfDue } from "../features/upkeep/prune.ts";
import { flushAudit } from "../runtime/audit.ts";
import type { TeamContext } from "../runtime/context.ts";
import { log } from "../runtime/context.ts";
import { handler, type JobHandler } from "../runtime/job-runner.ts";
import { jobKind } from "../runtime/jobs.ts";
import { setMeta } from "../runtime/meta.ts";
import { lookAtFiles, startReconciling } from "../workspace/reindex.ts";

/** Version 0.1.0 may have left one of these queued. */
const reconcileJob = jobKind<Record<string, never>>("reconcile_files");

export const upkeepHandlers: JobHandler[] = [handler(reconcileJob, startReconciling)];

/** What the cron trigger does for one team. Each chore is bounded, and fails alone. */
export async function upkeep(team: TeamContext): Promise<void> {
  if (!isSuspended(team)) setMeta(team, "lastUpkeepAt", Date.now());
  const chores = isSuspended(team)
    ? { flushAudit, pruneIfDue }
    : { watchQueue, watchFailures, watchD1, pruneIfDue, lookAtFiles, refreshBaseManual };
  await Promise.all(
    Object.entries(chores).map(async ([chore, run]) => {
      try {
        await run(team);
      } catch (error) {
        log(team, "upkeep.failed", { chore, error: messageOf(error) });
      }
    }),
  );
}
