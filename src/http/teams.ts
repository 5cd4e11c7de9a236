import type { Context } from "hono";
import pLimit from "p-limit";
import { HOME_TEAM } from "../core/ids.ts";
import { writeLog } from "../core/log.ts";
import { messageOf } from "../core/refusal.ts";
import { parseSettings, secretsIn } from "../core/settings.ts";
import { MINUTE_MS, SECOND_MS } from "../core/time.ts";
import { unlessLate } from "../core/timeout.ts";
import { countInstalls, findInstall, listInstalledTeams } from "../features/installs/store.ts";
import type { Removal } from "../slack/api/installs.ts";
import type { Env, TeamApi } from "../team/protocol.ts";
import { type App, teamStub } from "./context.ts";

const TRIGGER_PERIOD_MS = 5 * MINUTE_MS;
/** Under 1,000 subrequests. With more teams than this, they take turns. */
const TEAMS_A_TRIGGER = 900;
const PARALLEL_UPKEEPS = 6;
const UPKEEP_PATIENCE_MS = 20 * SECOND_MS;

/**
 * Offers something from Slack to the team that could serve its workspace. An installed team is named
 * by Slack's id, and each object knows whom it serves, so this needs neither D1 nor Slack.
 */
export async function handOver<Answer>(
  c: Context<App>,
  slackTeamId: string,
  offer: (team: TeamApi) => Promise<Answer | false>,
): Promise<Answer | false> {
  const { OSKI_SLACK_ALLOWED_TEAMS, OSKI_SLACK_BOT_TOKEN } = c.var.settings;
  const teamIds = [
    ...(OSKI_SLACK_ALLOWED_TEAMS.includes(slackTeamId) ? [slackTeamId] : []),
    ...(OSKI_SLACK_BOT_TOKEN ? [HOME_TEAM] : []),
  ];
  for (const teamId of teamIds) {
    const answer = await offer(teamStub(c.env, c.var.settings, teamId));
    if (answer !== false) return answer;
  }
  writeLog("slack.not_served", { workspace: slackTeamId }, []);
  return false;
}

/** A team that is no longer allowed still loses its token. */
export async function removeInstall(c: Context<App>, slackTeamId: string, removal: Removal): Promise<void> {
  const mayBeInstalled =
    c.var.settings.OSKI_SLACK_ALLOWED_TEAMS.includes(slackTeamId) ||
    (await findInstall(c.env.DB, slackTeamId));
  if (mayBeInstalled) await teamStub(c.env, c.var.settings, slackTeamId).uninstall(removal);
  else writeLog("slack.removed", { workspace: slackTeamId, cause: removal.cause }, []);
}

function firstOfTurn(teamCount: number): number {
  const turns = Math.max(1, Math.ceil(teamCount / TEAMS_A_TRIGGER));
  return (Math.floor(Date.now() / TRIGGER_PERIOD_MS) % turns) * TEAMS_A_TRIGGER;
}

async function installedTeamsInTurn(env: Env): Promise<string[]> {
  try {
    return await listInstalledTeams(env.DB, firstOfTurn(await countInstalls(env.DB)), TEAMS_A_TRIGGER);
  } catch (error) {
    // This is when admins must hear that D1 is failing, so the teams are visited all the same.
    writeLog("upkeep.list_failed", { error: messageOf(error) }, secretsIn(env));
    const allowed = parseSettings(env).OSKI_SLACK_ALLOWED_TEAMS;
    return allowed.slice(firstOfTurn(allowed.length)).slice(0, TEAMS_A_TRIGGER);
  }
}

async function upkeepTeam(env: Env, teamId: string): Promise<void> {
  try {
    const visit = teamStub(env, parseSettings(env), teamId)
      .upkeep()
      .then(() => true);
    if (!(await unlessLate(UPKEEP_PATIENCE_MS, visit))) throw new Error("The team did not answer in time.");
  } catch (error) {
    writeLog("upkeep.failed", { team: teamId, error: messageOf(error) }, secretsIn(env));
  }
}

/** The cron trigger's work. */
export async function upkeepAllTeams(env: Env): Promise<void> {
  const home = upkeepTeam(env, HOME_TEAM);
  await pLimit(PARALLEL_UPKEEPS).map(await installedTeamsInTurn(env), (teamId) => upkeepTeam(env, teamId));
  await home;
}
