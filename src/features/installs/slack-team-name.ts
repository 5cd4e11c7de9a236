import { DAY_MS, SECOND_MS } from "../../core/time.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { hasSlack } from "../../slack/api/client.ts";
import { identityOf } from "../../slack/api/people.ts";
import { installOf } from "./install.ts";

const NAME_KEY = "workspace-name";
const PATIENCE_MS = 2 * SECOND_MS;

/** What Slack calls the team's workspace. It is stored, since the operator's pages must open without Slack. */
export async function slackTeamName(team: TeamContext): Promise<string> {
  const stored = team.storage.kv.get<{ name: string; at: number }>(NAME_KEY);
  const known = stored?.name ?? (installOf(team)?.name || team.id);
  if (!hasSlack(team) || (stored && Date.now() - stored.at < DAY_MS)) return known;
  const lookUp = identityOf(team).then(({ team: name = known }) => {
    team.storage.kv.put(NAME_KEY, { name, at: Date.now() });
    return name;
  });
  return Promise.race([lookUp.catch(() => known), scheduler.wait(PATIENCE_MS).then(() => known)]);
}
