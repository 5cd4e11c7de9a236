import { asc, eq } from "drizzle-orm";
import { OSKI } from "../../core/actor.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { getMeta } from "../../runtime/meta.ts";
import { rowsOf } from "../../runtime/rows.ts";
import { type Category, categories } from "../tables.ts";
import { type CategoryFacts, normalizeCategory } from "../verdict.ts";
import { NO_RECORD, scoreOf, type TrackRecord } from "./score.ts";

export type CategoryKey = Pick<Category, "caller" | "category">;

const rows = rowsOf(categories);

export function findCategory(team: TeamContext, { caller, category }: CategoryKey): Category | undefined {
  return rows.find(team, { caller, category });
}

/** A category that has never been used has an empty record. */
export function getCategory(team: TeamContext, { caller, category }: CategoryKey): Category {
  return (
    findCategory(team, { caller, category }) ?? {
      caller,
      category,
      ...NO_RECORD,
      reversibleRecord: NO_RECORD,
      floor: null,
      floorSetBy: null,
      grantedBy: null,
      wasGrantOffered: false,
    }
  );
}

export function saveCategory({ db }: TeamContext, category: Category): void {
  db.insert(categories)
    .values(category)
    .onConflictDoUpdate({ target: [categories.caller, categories.category], set: category })
    .run();
}

export function listCategories({ db }: TeamContext, caller?: string): Category[] {
  return db
    .select()
    .from(categories)
    .where(caller === undefined ? undefined : eq(categories.caller, caller))
    .orderBy(asc(categories.caller), asc(categories.category))
    .all();
}

export function isGrantedBySetting(team: TeamContext, { caller, category }: CategoryKey): boolean {
  return caller === OSKI && team.settings.OSKI_LIVE_TOOLS.map(normalizeCategory).includes(category);
}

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
    isGranted: category.grantedBy !== null || isGrantedBySetting(team, category),
    trustScore: scoreOf(recordThatFrees(category)).score,
    trustThreshold: team.settings.OSKI_TRUST_THRESHOLD,
  };
}
