import { Refusal } from "../core/refusal.ts";
import { oneLine, plural } from "../core/text.ts";
import { findServerRow, listServerTools, usableServerTools, whyHeld } from "../features/connections/store.ts";
import type { ServerTool } from "../features/connections/tables.ts";
import {
  findGenerated,
  type GeneratedTool,
  listGenerated,
  liveTools,
  readApproved,
  versionsOf,
  whyUnusable,
} from "../features/generated-tools/store.ts";
import { levelOf, versionedName } from "../features/generated-tools/tool.ts";
import { normalizeCategory } from "../gate/verdict.ts";
import type { TeamContext } from "../runtime/context.ts";
import { categoryOf, definitionOf, findTool, offeredTools } from "./catalog.ts";
import type { Tool } from "./tool.ts";
import type { ToolDetail, ToolView } from "./tool-schemas.ts";

function viewBuiltIn(tool: Tool): ToolView {
  const { name, description, scope } = tool;
  const level = tool.scope === "read" || tool.scope === "relay" ? null : (tool.irreversibility ?? "external");
  const category = categoryOf(tool);
  return {
    name,
    description,
    source: "built-in",
    scope,
    level,
    category,
    state: "live",
    why: null,
    version: null,
  };
}

export function viewGenerated(team: TeamContext, tool: GeneratedTool): ToolView {
  const { name, version, manifest } = tool;
  const why = whyUnusable(team, tool);
  return {
    name,
    description: manifest.description,
    source: "generated",
    scope: manifest.scope,
    level: levelOf(manifest),
    category: versionedName(tool),
    state: why ? "disabled" : "live",
    why,
    version,
  };
}

function viewServerTool(tool: ServerTool): ToolView {
  const { name, definition, level } = tool;
  const why = whyHeld(tool);
  return {
    name,
    description: definition.description ?? "",
    source: "mcp",
    scope: level === "read" ? "read" : "live",
    level: level === "read" ? null : level === "off" || level === null ? "irreversible" : level,
    category: normalizeCategory(name),
    state: level === "off" ? "disabled" : why ? "held" : "live",
    why,
    version: null,
  };
}

/** Every tool that the team has, usable or not. */
export function listTools(team: TeamContext): ToolView[] {
  return [
    ...offeredTools(team).map(viewBuiltIn),
    ...listGenerated(team).map((tool) => viewGenerated(team, tool)),
    ...listServerTools(team).map(viewServerTool),
  ];
}

export async function describeTool(team: TeamContext, name: string): Promise<ToolDetail> {
  const view = listTools(team).find((tool) => tool.name === name);
  if (!view) throw new Refusal("not_found", `There is no tool named ${name}.`);
  const generated = view.source === "generated" && findGenerated(team, name);
  if (generated) {
    const { inputSchema, hosts, secrets } = generated.manifest;
    const versions = versionsOf(team, name).map(({ version, hash, actionId, approvedAt }) => ({
      version,
      hash,
      actionId,
      approvedAt: new Date(approvedAt).toISOString(),
    }));
    const code = await readApproved(team, generated);
    return { ...view, inputSchema, hosts, secrets: secrets.map((secret) => secret.name), code, versions };
  }
  const plain = { ...view, hosts: [], secrets: [], code: null, versions: [] };
  const served = view.source === "mcp" && findServerRow(team, name);
  if (served) return { ...plain, inputSchema: served.definition.inputSchema };
  const tool = findTool(team, name);
  return {
    ...plain,
    inputSchema: definitionOf(tool).inputSchema,
    hosts: tool.hosts ?? [],
    secrets: tool.secrets ?? [],
  };
}

/** A line of Markdown for each usable tool, and one for each MCP server. */
export function summarizeTools(team: TeamContext): string[] {
  const own = [
    ...offeredTools(team).map(viewBuiltIn),
    ...liveTools(team).map((tool) => viewGenerated(team, tool)),
  ];
  const servers = Map.groupBy(usableServerTools(team), ({ server }) => server);
  return [
    ...own.map(
      ({ name, scope, version, description }) =>
        `\`${name}\` (${scope}${version ? `, generated, version ${version}` : ""}): ${oneLine(description, 200)}`,
    ),
    ...[...servers].map(
      ([server, tools]) =>
        `\`${server}\` (MCP server): ${plural(tools.length, "tool")}, ${tools.filter(({ level }) => level === "read").length} of them read-only`,
    ),
  ];
}
