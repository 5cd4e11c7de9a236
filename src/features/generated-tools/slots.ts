import pLimit from "p-limit";
import { Refusal } from "../../core/refusal.ts";
import { perTeam, type TeamContext } from "../../runtime/context.ts";
import { inHeavyTurn } from "../../runtime/heavy-work.ts";

/** Each engine may take 32 MiB of the isolate's 128. */
const RUNS_AT_ONCE = 2;
const MAX_WAITING = 100;

const slots = perTeam(() => pLimit(RUNS_AT_ONCE));

/** Everything that starts an engine does so in here. */
export function inSandboxSlot<Result>(team: TeamContext, use: () => Promise<Result>): Promise<Result> {
  if (slots(team).pendingCount >= MAX_WAITING)
    throw new Refusal("rate_limited", `${MAX_WAITING} runs of generated tools are waiting already.`);
  return slots(team)(() => inHeavyTurn(team.storage, use));
}
