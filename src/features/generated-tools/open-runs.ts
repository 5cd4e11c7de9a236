import { eq, gt, sql } from "drizzle-orm";
import type { TeamContext } from "../../runtime/context.ts";
import { quarantine } from "./store.ts";
import { generatedTools } from "./tables.ts";

/** A deploy looks the same as a crash. Only a tool that causes them is cut off run after run. */
const RESTARTS_TO_DISABLE = 3;

const { name, openRuns, restarts } = generatedTools;

export function beginRun({ db }: TeamContext, toolName: string): void {
  db.update(generatedTools)
    .set({ openRuns: sql`${openRuns} + 1` })
    .where(eq(name, toolName))
    .run();
}

export function endRun({ db }: TeamContext, toolName: string): void {
  db.update(generatedTools)
    .set({ openRuns: sql`${openRuns} - 1`, restarts: 0 })
    .where(eq(name, toolName))
    .run();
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
