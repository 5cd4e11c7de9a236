import { eq, gt, sql } from "drizzle-orm";
import type { SQLiteUpdateSetSource } from "drizzle-orm/sqlite-core";
import pLimit from "p-limit";
import { Refusal } from "../../core/refusal.ts";
import { perTeam, type TeamContext } from "../../runtime/context.ts";
import { inHeavyTurn } from "../../runtime/heavy-work.ts";
import { quarantine } from "./store.ts";
import { generatedTools } from "./tables.ts";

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

/** A deploy looks the same as a crash. Only a tool that causes them is cut off run after run. */
const RESTARTS_TO_DISABLE = 3;

const { name, openRuns, restarts } = generatedTools;

/** Counts the run as open, durably, for as long as it lasts. */
export async function asOpenRun<Result>(
  team: TeamContext,
  toolName: string,
  run: () => Promise<Result>,
): Promise<Result> {
  const update = (change: SQLiteUpdateSetSource<typeof generatedTools>): unknown =>
    team.db.update(generatedTools).set(change).where(eq(name, toolName)).run();
  update({ openRuns: sql`${openRuns} + 1` });
  try {
    await team.storage.sync();
    return await run();
  } finally {
    update({ openRuns: sql`${openRuns} - 1`, restarts: 0 });
  }
}

/** For an object that is starting: any run that is open then was cut off. */
export function countCutOffRuns(team: TeamContext): void {
  const cutOff = team.db
    .update(generatedTools)
    .set({ openRuns: 0, restarts: sql`${restarts} + 1` })
    .where(gt(openRuns, 0))
    .returning()
    .all();
  for (const tool of cutOff) {
    if (tool.restarts >= RESTARTS_TO_DISABLE)
      quarantine(team, tool, `Oski was restarted during ${tool.restarts} of its runs in a row.`);
  }
}
