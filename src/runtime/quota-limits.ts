/** What a team has put into the audit log, which all teams' D1 holds, on one day. */
export interface StoredBytes {
  /** In UTC, so that a change of time zone brings no second quota. */
  day: string;
  team: number;
  /** By the name that the record has for a key, so a new key of the same name starts where the old one was. */
  keys: Record<string, number>;
}

/** An entry's other columns and its place in the index. */
export const ENTRY_OVERHEAD_BYTES = 200;
/** The share of the team's quota that one key may use. */
export const KEY_SHARE = 1 / 4;

/**
 * `spent` refuses new work, and still lets people decide and agents report on what was begun. That adds
 * entries too, so at twice the quota it is `overdrawn`.
 */
export type QuotaState = "open" | "spent" | "overdrawn";

export function quotaStateOf(usedBytes: number, quotaBytes: number): QuotaState {
  if (usedBytes >= 2 * quotaBytes) return "overdrawn";
  return usedBytes >= quotaBytes ? "spent" : "open";
}
