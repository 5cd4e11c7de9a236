import { sql } from "drizzle-orm";
import { DAY_MS } from "../core/time.ts";
import { perTeam, type TeamContext } from "./context.ts";
import { getMeta } from "./meta.ts";
import { ENTRY_OVERHEAD_BYTES, type StoredBytes } from "./quota-limits.ts";
import { unsentAudit } from "./tables/team.ts";

/** The count is saved in one row, so past this many keys the one that has stored least is forgotten. */
const KEYS_COUNTED = 100;

const utcDay = (): string => new Date().toISOString().slice(0, 10);

function add(stored: StoredBytes, actor: string, bytes: number): void {
  stored.team += bytes;
  if (!actor.startsWith("key:")) return;
  if (!(actor in stored.keys)) {
    const largestFirst = Object.entries(stored.keys).sort(([, a], [, b]) => b - a);
    stored.keys = Object.fromEntries(largestFirst.slice(0, KEYS_COUNTED - 1));
  }
  stored.keys[actor] = (stored.keys[actor] ?? 0) + bytes;
}

/** The count as the last batch saved it, and the entries that still wait. A restart forgives nothing. */
const count = perTeam((team) => {
  const saved = getMeta(team, "auditHead")?.stored;
  const stored = saved?.day === utcDay() ? saved : { day: utcDay(), team: 0, keys: {} };
  const unsent = team.db
    .select({
      actor: unsentAudit.actor,
      bytes: sql<number>`sum(octet_length(${unsentAudit.data}) + ${ENTRY_OVERHEAD_BYTES})`,
    })
    .from(unsentAudit)
    .where(sql`${unsentAudit.at} >= ${Date.now() - (Date.now() % DAY_MS)}`)
    .groupBy(unsentAudit.actor);
  for (const { actor, bytes } of unsent.all()) add(stored, actor, bytes);
  return { stored };
});

export function storedToday(team: TeamContext): StoredBytes {
  const known = count(team);
  if (known.stored.day !== utcDay()) known.stored = { day: utcDay(), team: 0, keys: {} };
  return known.stored;
}

/** Call it before the entry is stored. */
export function countStored(team: TeamContext, actor: string, dataBytes: number): void {
  add(storedToday(team), actor, dataBytes + ENTRY_OVERHEAD_BYTES);
}
