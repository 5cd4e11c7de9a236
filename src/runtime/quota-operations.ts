import { type Actor, actorId, isAdmin, OPERATOR } from "../core/actor.ts";
import { Refusal } from "../core/refusal.ts";
import { minuteOf } from "../core/time.ts";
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

type Run<Input, Output> = (team: TeamContext, actor: Actor, input: Input) => Output;

/** Puts an operation under the daily quota of stored bytes. New work always gives a promise, so await it. */
export function underQuota<Input, Output>(
  run: Run<Input, Output>,
  quota: Operation["quota"],
): Run<Input, Output> {
  return (team, actor, input) => {
    if (quota !== "exempt") limitOverdraft(team, actor, input);
    if (quota !== "new work") return run(team, actor, input);
    const request = { actor: actorId(actor), bytes: storedSizeOf(input) };
    return withinQuota(team, request, () => run(team, actor, input)) as Output;
  };
}
