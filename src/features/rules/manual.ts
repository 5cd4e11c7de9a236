import pLimit from "p-limit";
import { OSKI } from "../../core/actor.ts";
import { md5, md5Of } from "../../core/hash.ts";
import { HOME_TEAM } from "../../core/ids.ts";
import { LIMITS } from "../../core/limits.ts";
import { Refusal } from "../../core/refusal.ts";
import { audit } from "../../runtime/audit.ts";
import { bucketKey, perTeam, type TeamContext } from "../../runtime/context.ts";
import { keepVersion } from "../../workspace/history/versions.ts";
import type { FileChange } from "../../workspace/schemas.ts";
import { listRules, renderRule } from "./store.ts";

/** For installed teams. A deployment edits its instructions.md, and may put there what is private to home. */
const STOCK_MANUAL = `You are Oski, an operations teammate who works with this team in Slack.

- Answer from the team's files, and never guess.
- Lead with the answer. Be brief and plain, and write in the language of the request.
- Ask one short question when a request is too unclear to act on.
- When someone states a lasting preference or corrects you, offer it as a rule.
`;

const BASE_KEY = "instructions/base.md";
const LEARNED_KEY = "instructions/learned.md";

/** The object's copy of a team's own manual, so that no task waits for R2, or fails with it. */
const COPY_KEY = "base-manual";

const inTurn = perTeam(() => pLimit(1));

export function readBaseManual(team: TeamContext): string {
  const { instructions, sharedInstructions = STOCK_MANUAL } = team.deployment;
  return team.storage.kv.get<string>(COPY_KEY) ?? (team.id === HOME_TEAM ? instructions : sharedInstructions);
}

function requireWithinLimit(bytes: number): void {
  if (bytes <= LIMITS.instructionsBytes) return;
  throw new Refusal("too_large", "The base manual can be 64 KB at most, since every task pays for it.");
}

function keepCopy(team: TeamContext, actor: string, text: string | null): void {
  const { kv } = team.storage;
  if ((kv.get<string>(COPY_KEY) ?? null) === text) return;
  if (text === null) kv.delete(COPY_KEY);
  else kv.put(COPY_KEY, text);
  audit(team, "instructions.replaced", { actor, content: { text } });
}

/** R2 is the truth: this lets a manual that was put straight into the bucket take effect. */
export function refreshBaseManual(team: TeamContext): Promise<void> {
  return inTurn(team)(async () => {
    const stored = await team.env.FILES.get(bucketKey(team, BASE_KEY));
    requireWithinLimit(stored?.size ?? 0);
    keepCopy(team, OSKI, (await stored?.text()) ?? null);
  });
}

/** Null goes back to the deployment's manual. */
export function writeBaseManual(
  team: TeamContext,
  actor: string,
  text: string | null,
  cause: FileChange["cause"] = text === null ? "delete" : "upload",
): Promise<{ bytes: number }> {
  requireWithinLimit(Buffer.byteLength(text ?? ""));
  const key = bucketKey(team, BASE_KEY);
  return inTurn(team)(async () => {
    const found = await team.env.FILES.get(key);
    if (found && (text === null || md5Of(found) !== md5(text)))
      await keepVersion(team, null, found, { cause, by: actor });
    else await found?.body.cancel();
    await (text === null ? team.env.FILES.delete(key) : team.env.FILES.put(key, text));
    keepCopy(team, actor, text);
    return { bytes: Buffer.byteLength(readBaseManual(team)) };
  });
}

export function renderRules(team: TeamContext): string {
  return listRules(team)
    .map((rule) => `${renderRule(rule)}\n`)
    .join("");
}

export async function publishRules(team: TeamContext): Promise<void> {
  await team.env.FILES.put(bucketKey(team, LEARNED_KEY), renderRules(team));
}
