import type { Command } from "commander";
import type { ToolDetail, ToolView } from "../../agent/tool-schemas.ts";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { oneLine } from "../../core/text.ts";
import { contextOf, listing, quote, table } from "../context.ts";
import { parseCount, readInput, textOf } from "../values.ts";
import { dateTime } from "../views.ts";
import { registerConnections } from "./connections.ts";

type Fields = Record<string, unknown>;

/** Oski checks the shape. */
function parseJson<Shape>(text: string, what: string): Shape {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Refusal("invalid_input", `${what} is not JSON: ${messageOf(cause)}`, { cause });
  }
}

async function readText(file: string): Promise<string> {
  return new TextDecoder("utf-8", { fatal: true }).decode(await readInput(file));
}

function describeState({ name, version, state, why }: ToolView): string {
  return `${name}${version ? ` (version ${version})` : ""} is ${state}.${why ? ` ${why}` : ""}`;
}

function describeDetail(tool: ToolDetail): string {
  const facts = table([
    ["Source", tool.source],
    ["Scope", [tool.scope, tool.level].filter(Boolean).join(", ")],
    ["Category", tool.category],
    ["Hosts", tool.hosts.join(", ") || null],
    ["Secrets", tool.secrets.join(", ") || null],
    ...tool.versions.map(({ version, hash, actionId, approvedAt }) => [
      `Version ${version}`,
      `${hash.slice(0, 12)}, approved ${dateTime(approvedAt)} in ${actionId}`,
    ]),
  ]);
  const body = tool.code ?? JSON.stringify(tool.inputSchema, null, 2);
  return [describeState(tool), quote(tool.description), facts, quote(body)].join("\n\n");
}

export function register(program: Command): void {
  const { connect, show } = contextOf(program);
  program.commandsGroup("Tools:");
  const tools = program.command("tools").description("list tools, and look after generated ones");
  const onTool = (verb: string, description: string): Command =>
    tools.command(verb).description(description).argument("<name>");
  const change = async (name: string, verb: "disable" | "enable"): Promise<void> => {
    const tool = await connect().call(`POST /tools/:name/${verb}`, { name });
    show(tool, describeState(tool));
  };

  tools
    .command("list", { isDefault: true })
    .description("list every tool")
    .action(async () => {
      const all = await connect().call("GET /tools");
      const rows = all.tools.map(({ name, source, version, scope, level, state, description }) => [
        name,
        version ? `${source} v${version}` : source,
        level ?? scope,
        state,
        oneLine(description, 60),
      ]);
      show(all, listing(["NAME", "SOURCE", "LEVEL", "STATE", "DESCRIPTION"], rows, "No tools."));
    });

  onTool("show", "show a tool's schema, or its code and versions").action(async (name: string) => {
    const tool = await connect().call("GET /tools/:name", { name });
    show(tool, describeDetail(tool));
  });

  tools
    .command("add")
    .description("put a tool up for review")
    .argument("<file>", "one TypeScript file, or - for standard input")
    .option("--examples <file>", "a JSON array of {input, expected}")
    .action(async (file: string, flags: { examples?: string }) => {
      const examples = flags.examples
        ? parseJson<Fields[]>(await readText(flags.examples), flags.examples)
        : undefined;
      const body = { source: await readText(file), examples };
      const review = await connect().call("POST /tools", body);
      const { name, actionId, approvalUrl } = review;
      show(
        review,
        `${name} waits for review: ${approvalUrl}\nAn admin approves it with: oski approve ${actionId}`,
      );
    });

  onTool("run", "run a read tool")
    .argument("[input]", "a JSON object", "{}")
    .action(async (name: string, text: string) => {
      const body = { input: parseJson<Fields>(text, "The input") };
      const ran = await connect().call("POST /tools/:name/run", { name, ...body });
      if ("error" in ran) throw new Refusal("unavailable", ran.error.message);
      show(ran, typeof ran.result === "string" ? ran.result : JSON.stringify(ran.result, null, 2));
    });

  onTool("disable", "stop using a generated tool").action((name: string) => change(name, "disable"));
  onTool("enable", "use a disabled tool again").action((name: string) => change(name, "enable"));
  onTool("rollback", "go back to an approved version")
    .option("--to <version>", "if not the one before the live version", parseCount)
    .action(async (name: string, { to }: { to?: number }) => {
      const tool = await connect().call("POST /tools/:name/rollback", { name, version: to });
      show(tool, describeState(tool));
    });

  onTool("secret", "set a secret for generated tools, from standard input")
    .option("--delete", "delete it instead")
    .action(async (name: string, flags: { delete?: boolean }) => {
      if (flags.delete) await connect().call("DELETE /tool-secrets/:name", { name });
      else await connect().call("POST /tool-secrets", { name, value: await textOf(["-"]) });
      show({ name }, `${name} is ${flags.delete ? "deleted" : "set"}.`);
    });

  tools
    .command("secrets")
    .description("list the names of those secrets")
    .action(async () => {
      const secrets = await connect().call("GET /tool-secrets");
      show(secrets, secrets.names.join("\n") || "No secrets yet.");
    });

  registerConnections(program);
}
