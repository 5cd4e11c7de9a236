import { eq } from "drizzle-orm";
import type { z } from "zod";
import { withdrawCalls } from "../../agent/pending-calls.ts";
import type { ToolLevel } from "../../agent/tool-schemas.ts";
import { OSKI } from "../../core/actor.ts";
import { sha256 } from "../../core/hash.ts";
import { Refusal } from "../../core/refusal.ts";
import { seal } from "../../core/sealed.ts";
import { findCategory, saveCategory } from "../../gate/trust/categories.ts";
import { normalizeCategory } from "../../gate/verdict.ts";
import { audit } from "../../runtime/audit.ts";
import { type TeamContext, transaction } from "../../runtime/context.ts";
import { readCredential } from "./authorization.ts";
import type { ConnectionView, confirmInput, connectInput } from "./schemas.ts";
import { withSession } from "./session.ts";
import {
  getConnection,
  listConnections,
  listServerTools,
  storeDefinitions,
  suggestedLevel,
} from "./store.ts";
import { type Connection, connections, type ServerTool, serverTools } from "./tables.ts";

function revisionOf({ urlHash }: Connection, tools: ServerTool[]): string {
  return sha256([urlHash, ...tools.map(({ hash }) => hash)].join()).slice(0, 16);
}

export function viewConnection(team: TeamContext, name: string): ConnectionView {
  const connection = getConnection(team, name);
  const tools = listServerTools(team, name);
  return {
    name,
    origin: connection.origin,
    revision: revisionOf(connection, tools),
    tools: tools.map((tool) => ({
      name: tool.definition.name,
      description: tool.definition.description ?? "",
      suggested: suggestedLevel(tool),
      level: tool.isConfirmed ? tool.level : null,
    })),
  };
}

/** Stores a server only once it has answered. With the same URL again it replaces the token. */
export async function connect(
  team: TeamContext,
  actor: string,
  { name, url, timeoutSeconds, ...credential }: z.infer<typeof connectInput>,
): Promise<void> {
  const { scheme = null, token } = readCredential(credential);
  const connection = {
    name,
    scheme,
    timeoutSeconds,
    origin: new URL(url).origin,
    urlHash: sha256(new URL(url).href),
    sealedUrl: await seal(team.settings, url),
    sealedToken: token ? await seal(team.settings, token) : null,
  };
  const definitions = await withSession(team, connection, (session) => session.listTools());
  if (listConnections(team).some((other) => other.name === name && other.urlHash !== connection.urlHash))
    throw new Refusal(
      "conflict",
      `${name} is connected to another URL. Remove it first, or choose another name.`,
    );
  transaction(team, () => {
    team.db
      .insert(connections)
      .values(connection)
      .onConflictDoUpdate({ target: connections.name, set: connection })
      .run();
    storeDefinitions(team, name, definitions);
    audit(team, "server.connected", {
      actor,
      facts: { server: name, origin: connection.origin, tools: definitions.length },
    });
  });
}

export async function refresh(team: TeamContext, name: string): Promise<void> {
  const connection = getConnection(team, name);
  const definitions = await withSession(team, connection, (session) => session.listTools());
  if (getConnection(team, name).urlHash === connection.urlHash) storeDefinitions(team, name, definitions);
}

export function disconnect(team: TeamContext, actor: string, name: string): void {
  getConnection(team, name);
  transaction(team, () => {
    storeDefinitions(team, name, []);
    team.db.delete(connections).where(eq(connections.name, name)).run();
    audit(team, "server.removed", { actor, facts: { server: name } });
  });
}

function setLevel(team: TeamContext, actor: string, tool: ServerTool, level: ToolLevel): void {
  if (tool.isConfirmed && tool.level === level) return;
  team.db.update(serverTools).set({ level, isConfirmed: true }).where(eq(serverTools.name, tool.name)).run();
  withdrawCalls(team, tool.name, `An admin has set ${tool.name} to ${level}.`);
  // The level is the admin's word on the floor, and a grant was for the tool as it stood before.
  const record = findCategory(team, { caller: OSKI, category: normalizeCategory(tool.name) });
  if (record) saveCategory(team, { ...record, floor: null, grantedBy: null });
  const facts = { tool: tool.name, level, hash: tool.hash, endedGrant: Boolean(record?.grantedBy) };
  audit(team, "tool.confirmed", { actor, facts });
}

/** Covers exactly the definitions that the admin read. */
export function confirm(
  team: TeamContext,
  actor: string,
  { name, revision, levels, suggested }: z.infer<typeof confirmInput>,
): void {
  const tools = listServerTools(team, name);
  if (revision !== revisionOf(getConnection(team, name), tools))
    throw new Refusal(
      "conflict",
      `The tools of ${name} have changed since revision ${revision}. Read them again.`,
    );
  const chosen = new Map(Object.entries(levels));
  const offered = new Set(tools.map((tool) => tool.definition.name));
  const stranger = [...chosen.keys()].find((each) => !offered.has(each));
  if (stranger !== undefined) throw new Refusal("not_found", `${name} has no tool named ${stranger}.`);
  transaction(team, () => {
    for (const tool of tools) {
      const level =
        chosen.get(tool.definition.name) ?? (suggested && !tool.isConfirmed && suggestedLevel(tool));
      if (level) setLevel(team, actor, tool, level);
    }
  });
}
