import { type Actor, actorId, isAdmin, OPERATOR } from "../core/actor.ts";
import { Refusal } from "../core/refusal.ts";
import { minuteOf } from "../features/keys/key.ts";
import { perTeam, type TeamContext } from "./context.ts";
import type { Operation } from "./operation.ts";
import { isOverdrawn, withinQuota } from "./quota.ts";
import { ENTRY_OVERHEAD_BYTES } from "./quota-limits.ts";

/** About 60 decisions. People, admin keys and other keys each have their own, so none can crowd out another. */
const OVERDRAWN_BYTES_A_MINUTE = 16 * 1024;

const overdrafts = perTeam(() => new Map<string, { minute: number; bytes: number }>());

/** Even a pause is recorded, so something must bound the operations that the quota lets through. */
function limitOverdraft(team: TeamContext, actor: Actor, input: unknown): void {
  if (actor.id === OPERATOR.id || !isOverdrawn(team, actorId(actor))) return;
  const group = actor.kind === "person" ? "people" : isAdmin(actor) ? "admin keys" : "other keys";
  const minute = minuteOf(Date.now());
  const before = overdrafts(team).get(group);
  const bytes = (before?.minute === minute ? before.bytes : 0) + storedSizeOf(input);
  if (bytes > OVERDRAWN_BYTES_A_MINUTE) {
    throw new Refusal(
      "quota_exceeded",
      "Twice the daily quota of stored bytes is used. Until midnight UTC, only about 60 small requests a minute are taken.",
    );
  }
  overdrafts(team).set(group, { minute, bytes });
}

/** A file's bytes go to R2, and do not count. */
function storedSizeOf(input: unknown): number {
  const json = JSON.stringify(input, (_key, value) => (value instanceof Uint8Array ? null : value));
  return Buffer.byteLength(json) + ENTRY_OVERHEAD_BYTES;
}

/** Puts operations under the daily quota of stored bytes. Those in `newWork` are refused once it is spent. */
export function underQuota<Operations extends Record<string, Operation>>(
  operations: Operations,
  newWork: (keyof Operations)[],
): Operations {
  const limited = Object.entries(operations).map(([name, operation]) => {
    const run: Operation["run"] = (team, actor, input) => {
      limitOverdraft(team, actor, input);
      const work = (): unknown => operation.run(team, actor, input);
      if (!newWork.includes(name)) return work();
      return withinQuota(team, { actor: actorId(actor), bytes: storedSizeOf(input) }, work);
    };
    return [name, { ...operation, run }];
  });
  return Object.fromEntries(limited);
}
