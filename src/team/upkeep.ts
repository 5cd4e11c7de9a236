import { messageOf } from "../core/refusal.ts";
import type { Feature } from "../features/feature.ts";
import { isSuspended } from "../features/installs/install.ts";
import { flushAudit } from "../runtime/audit.ts";
import type { TeamContext } from "../runtime/context.ts";
import { log } from "../runtime/context.ts";
import { setMeta } from "../runtime/meta.ts";
import { lookAtFiles } from "../workspace/reindex.ts";
import { pruneIfDue } from "./prune.ts";

/** What the cron trigger does for one team. Each chore is bounded, and fails alone. */
export async function upkeep(team: TeamContext): Promise<void> {
  if (!isSuspended(team)) setMeta(team, "lastUpkeepAt", Date.now());
  const chores: Required<Feature>["chores"] = isSuspended(team)
    ? { flushAudit, pruneIfDue }
    : Object.assign({ pruneIfDue, lookAtFiles }, ...team.features.map((feature) => feature.chores));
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
