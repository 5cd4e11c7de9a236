import { z } from "zod";
import { noInput } from "../../core/validate.ts";
import { rolesOf } from "../../gate/supervise.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { getMeta } from "../../runtime/meta.ts";
import { endpoint, operation } from "../../runtime/operation.ts";
import { changeSettings } from "./change.ts";
import { type Preferences, preferences, preferencesChange } from "./schemas.ts";

function viewSettings(team: TeamContext): Required<Preferences> {
  const { OSKI_SLACK_CHANNEL_ID, OSKI_APPROVERS, OSKI_TIMEZONE, OSKI_DAILY_USD_CAP } = team.settings;
  return {
    channel: OSKI_SLACK_CHANNEL_ID ?? null,
    approvers: OSKI_APPROVERS ?? null,
    timezone: OSKI_TIMEZONE,
    dailyUsdCap: OSKI_DAILY_USD_CAP,
    roles: rolesOf(team),
  };
}

export const settingsOperations = {
  getSettings: endpoint("GET /settings", "The team's own settings, as they apply", {
    access: "admin",
    output: preferences,
    run: viewSettings,
  }),

  changeSettings: endpoint("PATCH /settings", "Change the team's own settings", {
    access: "admin",
    input: preferencesChange,
    output: preferences,
    async run(team, actor, change) {
      await changeSettings(team, actor, change);
      return viewSettings(team);
    },
  }),

  settingsPage: operation("admin", noInput, (team) => ({
    applied: viewSettings(team),
    own: getMeta(team, "preferences") ?? {},
  })),

  changeShownSettings: operation(
    "admin",
    z.strictObject({ change: preferencesChange, shown: preferences }),
    (team, actor, { change, shown }) => changeSettings(team, actor, change, shown),
  ),
};
