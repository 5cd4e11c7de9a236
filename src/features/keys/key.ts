import { randomBytes } from "node:crypto";
import { LIMITS } from "../../core/limits.ts";
import { MINUTE_MS, SECOND_MS } from "../../core/time.ts";

export const KEY_SHAPE = /^oski_\w{32,128}$/;

export const TOO_MANY_REQUESTS = `A key may make ${LIMITS.keyRequestsPerMinute} requests a minute. Wait for the next minute.`;

export function newKey(): string {
  return `oski_${randomBytes(24).toString("hex")}`;
}

/** Requests are counted by the clock's minute, so the Worker can tell when to retry without asking. */
export function minuteOf(now: number): number {
  return Math.floor(now / MINUTE_MS);
}

export function secondsToNextMinute(now: number): number {
  return Math.ceil((MINUTE_MS - (now % MINUTE_MS)) / SECOND_MS);
}
