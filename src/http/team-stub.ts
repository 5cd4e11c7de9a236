import type { Settings } from "../core/settings.ts";
import type { Env, TeamApi } from "../team/protocol.ts";

/**
 * The only way to a team's object. An object is made near its first caller and never moves. That caller may
 * be a cron trigger, which runs anywhere, even where the model's provider refuses to serve.
 */
export function teamStub(env: Env, settings: Settings, teamId: string): TeamApi {
  return env.TEAM.getByName(teamId, { locationHint: settings.OSKI_LOCATION_HINT });
}
