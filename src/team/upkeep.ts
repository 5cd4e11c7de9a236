import type { AgentContext } from "../agent/context.ts";
import { refreshBaseManual } from "../agent/instructions.ts";
import { messageOf } from "../core/refusal.ts";
import { flushAudit } from "../db/audit.ts";
import { log } from "../db/context.ts";
import { jobKind } from "../db/jobs.ts";
import { setMeta } from "../db/meta.ts";
import { watchD1, watchFailures, watchQueue } from "./alerts.ts";
import { isSuspended } from "./connection.ts";
import { handler, type JobHandler } from "./job-runner.ts";
import { pruneIfDue } from "./prune.ts";
import { lookAtFiles, startReconciling } from "./reindex.ts";

/** Version 0.1.0 may have left one of these queued. */
const reconcileJob = jobKind<Record<string, never>>("reconcile_files");

export const upkeepHandlers: JobHandler[] = [handler(reconcileJob, startReconciling)];

/** What the cron trigger does for one team. Each chore is bounded, and fails alone. */
export async function upkeep(team: AgentContext): Promise<void> {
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
