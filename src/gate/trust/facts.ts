import type { TeamContext } from "../../runtime/context.ts";
import { getMeta } from "../../runtime/meta.ts";
import type { Category } from "../tables.ts";
import type { CategoryFacts } from "../verdict.ts";
import { isGranted } from "./categories.ts";
import { NO_RECORD, scoreOf, type TrackRecord } from "./score.ts";

/** The record that can free a reversible action. An admin who sets that floor vouches for the whole of it. */
export function recordThatFrees(category: Category): TrackRecord {
  const earned = category.reversibleRecord ?? NO_RECORD;
  const isVouchedFor = category.floor === "reversible" && category.floorSetBy !== null;
  if (isVouchedFor || scoreOf(category).score <= scoreOf(earned).score) return category;
  return { ...earned, probation: category.probation };
}

/** What the gate rules on, as it stands now. */
export function factsOf(team: TeamContext, category: Category): CategoryFacts {
  return {
    floor: category.floor,
    isOnProbation: category.probation > 0,
    isPaused: getMeta(team, "pausedBy") !== undefined,
    isGranted: isGranted(team, category),
    trustScore: scoreOf(recordThatFrees(category)).score,
    trustThreshold: team.settings.OSKI_TRUST_THRESHOLD,
  };
}
