import { HOME_TEAM } from "../../core/ids.ts";
import { parseSettings, type Settings } from "../../core/settings.ts";
import { reviewAfterDeploy } from "../../gate/start-up.ts";
import { carrySpend } from "../../model/budget-day.ts";
import { perTeam, type TeamContext } from "../../runtime/context.ts";
import { getMeta } from "../../runtime/meta.ts";
import type { Preferences } from "./schemas.ts";

declare module "../../runtime/meta.ts" {
  interface MetaValues {
    preferences: Preferences;
  }
}

/** An installed team's bot token, unsealed. */
export const installedToken = perTeam((): { value?: string } => ({}));

/** The deployment's token, channel, people and grants are the home team's alone. */
function baseSettings(team: TeamContext): Settings {
  const deployment = parseSettings(team.env);
  if (team.id === HOME_TEAM) return deployment;
  const token = installedToken(team).value;
  return {
    ...deployment,
    OSKI_SLACK_BOT_TOKEN: token,
    OSKI_SLACK_CHANNEL_ID: undefined,
    OSKI_ADMINS: undefined,
    OSKI_APPROVERS: undefined,
    OSKI_LIVE_TOOLS: [],
    // Also stops work that was under way when the token went.
    OSKI_DAILY_USD_CAP: token ? deployment.OSKI_DAILY_USD_CAP : 0,
  };
}

/** Lays a team's preferences over the deployment's settings. A team can lower its cap, never raise it. */
export function applySettings(team: TeamContext): void {
  const base = baseSettings(team);
  const { channel, approvers, timezone, dailyUsdCap } = getMeta(team, "preferences") ?? {};
  team.settings = {
    ...base,
    OSKI_SLACK_CHANNEL_ID: channel ?? base.OSKI_SLACK_CHANNEL_ID,
    OSKI_APPROVERS: approvers ?? base.OSKI_APPROVERS,
    OSKI_TIMEZONE: timezone ?? base.OSKI_TIMEZONE,
    OSKI_DAILY_USD_CAP: Math.min(dailyUsdCap ?? Infinity, base.OSKI_DAILY_USD_CAP),
  };
  carrySpend(team);
  for (const feature of team.features) feature.onSettings?.(team);
  reviewAfterDeploy(team);
}
