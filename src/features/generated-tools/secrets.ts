import { asc, eq } from "drizzle-orm";
import { Refusal } from "../../core/refusal.ts";
import { seal, unseal } from "../../core/sealed.ts";
import { audit } from "../../runtime/audit.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { toolSecrets } from "./tables.ts";

/** Unseals a credential, which is from then on masked like the deployment's own. */
export async function reveal(team: TeamContext, sealed: string): Promise<string> {
  const value = await unseal(team.settings, sealed);
  if (!team.secrets.includes(value)) team.secrets.push(value);
  return value;
}

export function secretNames({ db }: TeamContext): string[] {
  const rows = db.select({ name: toolSecrets.name }).from(toolSecrets).orderBy(asc(toolSecrets.name)).all();
  return rows.map(({ name }) => name);
}

export async function setSecret(
  team: TeamContext,
  actor: string,
  name: string,
  value: string,
): Promise<void> {
  const sealed = await seal(team.settings, value);
  team.db
    .insert(toolSecrets)
    .values({ name, sealed })
    .onConflictDoUpdate({ target: toolSecrets.name, set: { sealed } })
    .run();
  audit(team, "tool.secret_set", { actor, facts: { name } });
}

export function deleteSecret(team: TeamContext, actor: string, name: string): void {
  if (!team.db.delete(toolSecrets).where(eq(toolSecrets.name, name)).returning().get())
    throw new Refusal("not_found", `There is no secret named ${name}.`);
  audit(team, "tool.secret_deleted", { actor, facts: { name } });
}

/** Only the team's own. A generated tool can never name one of the Worker's variables. */
export async function readSecrets(team: TeamContext, names: string[]): Promise<Record<string, string>> {
  const entries = names.map(async (name): Promise<[string, string]> => {
    const row = team.db.select().from(toolSecrets).where(eq(toolSecrets.name, name)).get();
    if (row) return [name, await reveal(team, row.sealed)];
    throw new Refusal(
      "misconfigured",
      `The secret ${name} is not set. An admin sets it with: oski tools secret ${name}`,
    );
  });
  return Object.fromEntries(await Promise.all(entries));
}
