// In an outage a yes waits for Slack and a no does not, so they can be served out of order.

import { Refusal } from "../../core/refusal.ts";
import { SECOND_MS } from "../../core/time.ts";
import { SAID_AT_KEYS } from "../../gate/trust/changes.ts";
import { requireAccess } from "../../runtime/operation.ts";
import { operations } from "../../team/operations.ts";
import type { Speaker } from "./speaker.ts";

const NO_OF = { pause: "pause", resume: "pause", revoke: "revoke", grant: "revoke" } as const;

/** Applies a command, unless it is a yes that was said before the last no of its kind. */
export function inOrderSaid<Result>(
  { team, actor, ts }: Speaker,
  name: keyof typeof NO_OF,
  apply: () => Result,
): Result {
  requireAccess(actor, operations[name]);
  const no = NO_OF[name];
  const saidAt = ts ? Number(ts) * SECOND_MS : Date.now();
  const lastNoAt = team.storage.kv.get<number>(SAID_AT_KEYS[no]) ?? 0;
  if (name !== no && saidAt < lastNoAt) {
    const outcome = name === "resume" ? "Still paused" : "Not granted";
    const why = `that was said before the last \`${no}\``;
    throw new Refusal("conflict", `${outcome}: ${why}. Say \`${name}\` again if you mean it.`);
  }
  const result = apply();
  if (name === no) team.storage.kv.put(SAID_AT_KEYS[no], Math.max(saidAt, lastNoAt));
  return result;
}
