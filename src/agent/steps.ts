import { asc, eq, sql } from "drizzle-orm";
import { sha256 } from "../core/hash.ts";
import { perTeam, type TeamContext } from "../runtime/context.ts";
import { type Prompt, prompts, type Step, steps, type Task } from "../runtime/tables/tasks.ts";

const { placeholder } = sql;

const queries = perTeam(({ db }) => ({
  add: db
    .insert(steps)
    .values({ taskSeq: placeholder("taskSeq"), step: placeholder("step"), at: placeholder("at") })
    .prepare(),
  all: db
    .select({ step: steps.step })
    .from(steps)
    .where(eq(steps.taskSeq, placeholder("taskSeq")))
    .orderBy(asc(steps.seq))
    .prepare(),
  addPrompt: db
    .insert(prompts)
    .values({ hash: placeholder("hash"), prompt: sql`${placeholder("json")}` })
    .onConflictDoNothing()
    .prepare(),
}));

export function addStep(team: TeamContext, task: Task, step: Step): void {
  queries(team).add.run({ taskSeq: task.seq, step, at: Date.now() });
}

export function readSteps(team: TeamContext, task: Task): Step[] {
  return queries(team)
    .all.all({ taskSeq: task.seq })
    .map((row) => row.step);
}

/** Returns the hash that it is stored under. */
export function storePrompt(team: TeamContext, prompt: Prompt): string {
  const json = JSON.stringify(prompt);
  const hash = sha256(json);
  queries(team).addPrompt.run({ hash, json });
  return hash;
}

export function readPrompt({ db }: TeamContext, hash: string): Prompt | undefined {
  return db.select().from(prompts).where(eq(prompts.hash, hash)).get()?.prompt;
}
