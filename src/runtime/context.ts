import type { DrizzleSqliteDODatabase } from "drizzle-orm/durable-sqlite";
import { type LogFields, writeLog } from "../core/log.ts";
import type { Settings } from "../core/settings.ts";
import type { Signals } from "./signals.ts";

export interface Stores {
  DB: D1Database;
  FILES: R2Bucket;
}

/** One team's stores and settings. Everything inside the team's object works on this. */
export interface TeamContext {
  readonly id: string;
  readonly env: Stores;
  readonly storage: DurableObjectStorage;
  readonly db: DrizzleSqliteDODatabase;
  /** The deployment's settings, with the team's own preferences over them. */
  settings: Settings;
  /** Values that must never reach a log, a prompt or the audit trail. */
  readonly secrets: string[];
  readonly signals: Signals;
  /** Says that stored work has changed. The alarm is armed in the same commit. */
  wake(): void;
}

/** Makes a value once for each object, and keeps it for as long as that lives. */
export function perObject<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => {
    if (!values.has(key)) values.set(key, make(key));
    return values.get(key) as Value;
  };
}

/** For each team's object: a prepared query, a client, a cache. An eviction drops it. */
export function perTeam<Value>(make: (team: TeamContext) => Value): (team: TeamContext) => Value {
  return perObject(make);
}

/** All of it or none of it. Transactions nest. */
export function transaction<Result>(team: TeamContext, change: () => Result): Result {
  return team.storage.transactionSync(change);
}

export function bucketKey(team: TeamContext, path: string): string {
  return `teams/${team.id}/${path}`;
}

export function log(team: TeamContext, event: string, fields: LogFields = {}): void {
  writeLog(event, { team: team.id, ...fields }, team.secrets);
}
