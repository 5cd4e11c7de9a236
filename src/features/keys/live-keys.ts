// D1 says whose a key is, which never changes, so the Worker may remember it. Whether the key still works
// is kept here, in the object that every request reaches anyway: a revocation or an erase holds at once.
import { randomBytes } from "node:crypto";
import { type KeyActor, OPERATOR } from "../../core/actor.ts";
import { LIMITS } from "../../core/limits.ts";
import { Refusal } from "../../core/refusal.ts";
import { MINUTE_MS, minuteOf, SECOND_MS } from "../../core/time.ts";
import { perTeam, type TeamContext } from "../../runtime/context.ts";

export const KEY_SHAPE = /^oski_\w{32,128}$/;

export function newKey(): string {
  return `oski_${randomBytes(24).toString("hex")}`;
}

const entryOf = (id: string): string => `live-key:${id}`;

const usage = perTeam(() => ({ minute: 0, requests: new Map<string, number>() }));

export function addLiveKey(team: TeamContext, key: KeyActor): void {
  team.storage.kv.put(entryOf(key.id), key);
}

/** Returns the key if it was live. */
export function removeLiveKey(team: TeamContext, id: string): KeyActor | undefined {
  const key = team.storage.kv.get<KeyActor>(entryOf(id));
  team.storage.kv.delete(entryOf(id));
  return key;
}

export function requireLiveKey(team: TeamContext, { id }: KeyActor): void {
  if (id !== OPERATOR.id && !team.storage.kv.get(entryOf(id))) {
    throw new Refusal("unauthorized", "This key was revoked. Ask an admin for a new one.");
  }
}

/** Counts one request of a live key. The operator has no limit. */
export function admitKey(team: TeamContext, key: KeyActor): void {
  if (key.id === OPERATOR.id) return;
  requireLiveKey(team, key);
  const used = usage(team);
  const minute = minuteOf(Date.now());
  if (minute !== used.minute) used.requests.clear();
  used.minute = minute;
  const count = used.requests.get(key.id) ?? 0;
  if (count >= LIMITS.keyRequestsPerMinute) {
    const message = `A key may make ${LIMITS.keyRequestsPerMinute} requests a minute. Wait for the next minute.`;
    const retryAfterSeconds = Math.ceil((MINUTE_MS - (Date.now() % MINUTE_MS)) / SECOND_MS);
    throw new Refusal("rate_limited", message, { retryAfterSeconds });
  }
  used.requests.set(key.id, count + 1);
}
