import { mkdtemp, readFile } from "node:fs/promises";
import path from "node:path";
import { inject } from "vitest";
import { seal } from "../../../src/core/sealed.ts";
import { parseSettings } from "../../../src/core/settings.ts";
import { loadStores } from "../../fixtures/stores.ts";
import { launchOski } from "../../support/harness.ts";
import { SECRET_KEY } from "../../support/index.ts";

const read = (name) => readFile(path.join(import.meta.dirname, "../../fixtures/release-0.1.0", name), "utf8");

/** What the team did on the release: its ids, keys, threads and Slack messages. */
export const life = JSON.parse(await read("life.json"));
export const releaseExport = await read("export.jsonl");
export const keyOf = (name) => `oski_${life.keys[name]}`;

export function restoreMessages(workspace) {
  for (const message of life.messages[workspace.teamId]) workspace.store(structuredClone(message));
  return workspace;
}

/** Today's Worker on the release's stores, at the moment when the release stopped. */
export async function upgrade(mcpUrl: string) {
  const stores = JSON.parse(await read("stores.json"));
  // The MCP server is on another port in each run. Its token stays as the release sealed it.
  Object.assign(stores.objects.home.tables.connections[0], {
    origin: new URL(mcpUrl).origin,
    sealed_url: await seal(parseSettings({ OSKI_SECRET_KEY: SECRET_KEY }), mcpUrl),
  });
  const { bundle } = inject("build");
  const stateTemplate = await mkdtemp(path.join(inject("scratch"), "release-"));
  await loadStores(bundle, stateTemplate, stores);
  const oski = await launchOski({ bundle, stateTemplate }, { settings: life.settings, clock: life.endedAt });
  restoreMessages(oski.slack);
  return Object.assign(oski, { second: restoreMessages(oski.slack.addWorkspace("TSECOND")) });
}
