import { eq, lt } from "drizzle-orm";
import { actorId } from "../../core/actor.ts";
import { sha256 } from "../../core/hash.ts";
import { LIMITS } from "../../core/limits.ts";
import { Refusal } from "../../core/refusal.ts";
import { seal, unseal } from "../../core/sealed.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { perTeam, type TeamContext } from "../../runtime/context.ts";
import { claimOnce } from "../../runtime/meta.ts";
import type { Operation } from "../../runtime/operation.ts";
import { releaseClaim } from "./store.ts";
import { formResults } from "./tables.ts";

/** What a request from one of the pages adds to an operation. */
export interface Visit {
  /** Left out only by the request that signs in. */
  signInId?: string;
  /** The same for each repeat of one form with the same entries. */
  formKey?: string;
  /** Of the form's subject, as its page showed it. */
  version?: string;
  /** Asks for the viewer beside the output, so that a page takes one call to the object. */
  isPage?: boolean;
}

const FORM_RESULT_KEPT_MS = 10 * MINUTE_MS;

const underway = perTeam(() => new Map<string, Promise<unknown>>());

export function dropOldFormResults({ db }: TeamContext): number {
  const isOld = lt(formResults.at, Date.now() - FORM_RESULT_KEPT_MS);
  return db.delete(formResults).where(isOld).returning({ at: formResults.at }).all().length;
}

/** There is no result if the repeat is late, or if a restart cut the first off. Neither may run it again. */
async function earlierResult(team: TeamContext, key: string): Promise<unknown> {
  const kept = team.db.select().from(formResults).where(eq(formResults.key, key)).get();
  if (kept) return JSON.parse(await unseal(team.settings, kept.sealedResult)).result;
  throw new Refusal(
    "conflict",
    "This form was sent before, so nothing more was done. Check how things stand before you send it again.",
  );
}

async function runOnce(team: TeamContext, key: string, run: () => unknown): Promise<unknown> {
  dropOldFormResults(team);
  if (!claimOnce(team, key)) return earlierResult(team, key);
  let result: unknown;
  try {
    result = await run();
  } catch (error) {
    releaseClaim(team, key);
    throw error;
  }
  const sealedResult = await seal(team.settings, JSON.stringify({ result }));
  if (sealedResult.length < LIMITS.requestBytes)
    team.db.insert(formResults).values({ key, at: Date.now(), sealedResult }).run();
  return result;
}

/** The operation as a form sends it: a repeat, also while the first still runs, gets the first's result. */
export function oncePerForm(operation: Operation, name: string, formKey: string): Operation {
  return {
    ...operation,
    run(team, actor, input) {
      const key = `form:${sha256(`${actorId(actor)}:${name}:${formKey}`)}`;
      const running = underway(team);
      const result =
        running.get(key) ??
        runOnce(team, key, () => operation.run(team, actor, input)).finally(() => running.delete(key));
      running.set(key, result);
      return result;
    },
  };
}
