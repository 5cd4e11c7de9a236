import { and, desc, eq, inArray, sql } from "drizzle-orm";
import { OSKI } from "../core/actor.ts";
import { type TeamContext, transaction } from "../runtime/context.ts";
import { reviewOpen } from "./review.ts";
import { actions, type Category } from "./tables.ts";
import { listCategories, saveCategory } from "./trust/categories.ts";
import { NO_RECORD, observeReversible, type TrackRecord } from "./trust/score.ts";

const GATE_SETTINGS_KEY = "gate-settings";
/** Older outcomes have faded to under a thousandth. */
const REPLAYED_OUTCOMES = 500;

/** For a category stored without one. Its actions say at which level each outcome was earned. */
function replayReversibleRecord({ db }: TeamContext, record: Category): TrackRecord {
  const { level, state, version, outcome, markedWrongBy, undoneBy } = actions;
  const observed = db
    .select({ level, state, version, outcome, markedWrongBy, undoneBy })
    .from(actions)
    .where(
      and(
        eq(actions.caller, record.caller),
        eq(actions.category, record.category),
        inArray(state, ["succeeded", "failed", "rejected"]),
        sql`(${state} != 'succeeded' OR coalesce(${outcome}, ${actions.decidedBy}, ${markedWrongBy}, ${undoneBy}) IS NOT NULL)`,
      ),
    )
    .orderBy(desc(actions.seq))
    .limit(REPLAYED_OUTCOMES)
    .all();
  const { alpha, beta, n, streak, probation } = record;
  if (observed.every((action) => action.level === "reversible")) return { alpha, beta, n, streak, probation };
  return observed.reduceRight((sum, action) => {
    const success = action.state === "succeeded" && !action.markedWrongBy && !action.undoneBy;
    const worth = action.outcome?.answer.worth ?? (action.version > 1 ? 0.5 : 1);
    return observeReversible(sum, action.level, success ? { success, worth } : { success });
  }, NO_RECORD);
}

/** For trust and actions that were stored under other settings, or by an older release. */
export function reviewStored(team: TeamContext): void {
  for (const record of listCategories(team)) {
    if (!record.reversibleRecord)
      saveCategory(team, { ...record, reversibleRecord: replayReversibleRecord(team, record) });
  }
  reviewOpen(team, OSKI);
}

/** A deploy can take a grant away or raise the threshold. That counts like an admin's command. */
export function reviewAfterDeploy(team: TeamContext): void {
  const settings = JSON.stringify([team.settings.OSKI_LIVE_TOOLS, team.settings.OSKI_TRUST_THRESHOLD]);
  if (team.storage.kv.get(GATE_SETTINGS_KEY) === settings) return;
  transaction(team, () => {
    reviewStored(team);
    team.storage.kv.put(GATE_SETTINGS_KEY, settings);
  });
}
