import { PAUSED_AT_KEY } from "../../actions/trust.ts";
import { SECOND_MS } from "../../core/time.ts";
import { operations } from "../operations/index.ts";
import { perform, requireAccess } from "../operations/operation.ts";
import type { Speaker } from "./speaker.ts";

/** In an outage a `resume` waits for Slack and a `pause` does not, so they can be served out of order. */
export function pauseOrResume({ team, actor, ts }: Speaker, name: "pause" | "resume"): string {
  const saidAt = ts ? Number(ts) * SECOND_MS : Date.now();
  requireAccess(actor, operations[name]);
  if (name === "resume" && saidAt < (team.storage.kv.get<number>(PAUSED_AT_KEY) ?? 0))
    return "Still paused: that was said before the last `pause`. Say `resume` again if you mean it.";
  perform(team, actor, operations[name], {});
  if (name === "resume") return "Resumed. Trusted and granted categories run unattended again.";
  team.storage.kv.put(PAUSED_AT_KEY, saidAt);
  return "Paused. Every action now waits for a person, until an admin says `resume`.";
}
