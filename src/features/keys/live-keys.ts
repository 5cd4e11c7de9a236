// D1 says whose a key is, which never changes, so the Worker may remember it. Whether the key still works
// is kept here, in the object that every request reaches anyway: a revocation or an erase holds at once.
import { randomBytes } from "node:crypto";
import { and, eq } from "drizzle-orm";
import { type KeyActor, OPERATOR, OSKI } from "../../core/actor.ts";
import { LIMITS } from "../../core/limits.ts";
import { Refusal } from "../../core/refusal.ts";
import { MINUTE_MS, minuteOf, SECOND_MS } from "../../core/time.ts";
import { moveAction } from "../../gate/lifecycle.ts";
import { getAction } from "../../gate/store.ts";
import { actions } from "../../gate/tables.ts";
import { audit } from "../../runtime/audit.ts";
import { perTeam, type TeamContext, transaction } from "../../runtime/context.ts";

export const KEY_SHAPE = /^oski_\w{32,128}$/;

export function newKey(): string {
  return `oski_${randomBytes(24).toString("hex")}`;
}

const REVOKED = "This key was revoked. Ask an admin for a new one.";

const entryOf = (id: string): string => `live-key:${id}`;

const usage = perTeam(() => ({ minute: 0, requests: new Map<string, number>() }));

export function addLiveKey(team: TeamContext, key: KeyActor): void {
  team.storage.kv.put(entryOf(key.id), key);
}

/** No agent is left to act on an approval, unless another key of that name has taken over. */
function cancelLeftActions(team: TeamContext, name: string): void {
  const live = [...team.storage.kv.list<KeyActor>({ prefix: entryOf("") })];
  if (live.some(([, key]) => key.name === name && key.scope !== "files")) return;
  const isLeft = and(eq(actions.state, "pending"), eq(actions.caller, name));
  for (const { id } of team.db.select({ id: actions.id }).from(actions).where(isLeft).all())
    moveAction(team, getAction(team, id), "cancel", OSKI, { reason: "The key that asked was revoked." });
}

export function revokeLiveKey(team: TeamContext, actor: string, id: string): void {
  const key = team.storage.kv.get<KeyActor>(entryOf(id));
  if (!key) return;
  transaction(team, () => {
    team.storage.kv.delete(entryOf(id));
    audit(team, "key.revoked", { actor, facts: { id, name: key.name } });
    if (key.scope !== "files") cancelLeftActions(team, key.name);
  });
}

/** For the end of a request, which may have added an action since its key was revoked. */
export function requireLiveKey(team: TeamContext, { id, name }: KeyActor): void {
  if (id === OPERATOR.id || team.storage.kv.get(entryOf(id))) return;
  cancelLeftActions(team, name);
  throw new Refusal("unauthorized", REVOKED);
}

/** Counts one request of a live key. The operator has no limit. */
export function admitKey(team: TeamContext, key: KeyActor): void {
  if (key.id === OPERATOR.id) return;
  if (!team.storage.kv.get(entryOf(key.id))) throw new Refusal("unauthorized", REVOKED);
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
