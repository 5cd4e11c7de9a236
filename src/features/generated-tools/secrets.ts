import { asc, eq } from "drizzle-orm";
import { Refusal } from "../../core/refusal.ts";
import { unseal } from "../../core/sealed.ts";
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

/** Only the team's own. A generated tool can never name one of the Worker's variables. */
export async function readSecret(team: TeamContext, name: string): Promise<string> {
  const row = team.db.select().from(toolSecrets).where(eq(toolSecrets.name, name)).get();
  if (row) return reveal(team, row.sealed);
  throw new Refusal(
    "misconfigured",
    `The secret ${name} is not set. An admin sets it with: oski tools secret ${name}`,
  );
}
