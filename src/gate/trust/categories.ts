import { and, asc, eq, sql } from "drizzle-orm";
import { OSKI } from "../../core/actor.ts";
import { perTeam, type TeamContext } from "../../runtime/context.ts";
import { type Category, categories } from "../tables.ts";
import { normalizeCategory } from "../verdict.ts";
import { NO_RECORD } from "./score.ts";

export type CategoryKey = Pick<Category, "caller" | "category">;

const byKey = perTeam(({ db }) =>
  db
    .select()
    .from(categories)
    .where(
      and(
        eq(categories.caller, sql.placeholder("caller")),
        eq(categories.category, sql.placeholder("category")),
      ),
    )
    .prepare(),
);

export function findCategory(team: TeamContext, { caller, category }: CategoryKey): Category | undefined {
  return byKey(team).get({ caller, category });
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

export function isGranted(team: TeamContext, category: Category): boolean {
  return category.grantedBy !== null || isGrantedBySetting(team, category);
}
