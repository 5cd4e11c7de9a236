import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { vi } from "vitest";
import { parseSettings } from "../../../src/core/settings.ts";
import { migrateTeamDatabase, openTeamDatabase } from "../../../src/runtime/migrate.ts";
import { Signals } from "../../../src/runtime/signals.ts";
import * as features from "../../../src/team/features.ts";

/** Runs a test on a fresh team's real storage. No alarm runs, so the test says when each job does. */
export function inTeam(tools, test) {
  vi.spyOn(console, "log").mockImplementation(() => {});
  const id = crypto.randomUUID();
  return runInDurableObject(env.STORAGE.getByName(id), async (_, { storage }) => {
    const db = openTeamDatabase(storage);
    await migrateTeamDatabase(db);
    const settings = parseSettings({
      OSKI_WORKSPACE_ROOTS: "/",
      OSKI_SLACK_BOT_TOKEN: "xoxb-test",
      OSKI_SLACK_API_URL: "https://slack.test/api/",
    });
    const deployment = { tools, instructions: "" };
    return test({
      id,
      env,
      storage,
      db,
      settings,
      deployment,
      secrets: [],
      features: Object.values(features),
      signals: new Signals(),
      wake() {},
    });
  });
}
