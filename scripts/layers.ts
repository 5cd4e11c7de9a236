import path from "node:path";

/** Top to bottom. A layer imports only from the rows below its own. */
const WORKER_LAYERS = [
  ["index"],
  ["worker"],
  ["http"],
  ["team"],
  ["console/data"],
  ["features"],
  ["slack/bot"],
  ["agent"],
  ["gate"],
  ["slack/api", "model", "workspace"],
  ["runtime"],
  ["core"],
];
const NODE_LAYERS = ["cli", "client", "dev"];
/** Pages, and a feature's own routes, run in the Worker beside src/http and not in a team's object. */
const HTTP_FILES = /^src\/(console\/(?!data\/)|features\/.+\/routes\.ts$)/;
const TOOL_CONTRACT = "src/agent/tool.ts";
const PURE_LIBRARIES = /^(zod|croner|re2js|diff|hono\/jwt|@exodus\/bytes|node:(buffer|crypto|util))(\/|$)/;

/** Imports against the direction that are still to be turned round. */
const EXCEPTIONS = new Set<string>([
  "agent > features",
  "agent > slack/bot",
  "cli > features",
  "cli > gate",
  "cli > model",
  "cli > slack/api",
  "client > features",
  "console/data > http",
  "core > model",
  "features > console/data",
  "gate > agent",
  "gate > features",
  "gate > slack/bot",
  "model > features",
  "model > gate",
  "runtime > agent",
  "runtime > features",
  "runtime > gate",
  "runtime > model",
  "runtime > slack/api",
  "slack/bot > features",
  "slack/bot > team",
  "tools > agent",
  "tools > features",
  "tools > slack/api",
  "workspace > agent",
  "workspace > features",
]);

// The formatter keeps each static import at the start of a line, with double quotes.
const IMPORTS = /^(?:import|export) (type )?(?:[\w\s{},*$]+ from )?"([^"]+)"|\bimport\(\s*"([^"]+)"/gm;

interface Import {
  specifier: string;
  isTypeOnly: boolean;
}

/** What is wrong with the imports of one file, whose path is given from the project's root. */
export function checkImports(file: string, source: string): string[] {
  const layer = layerOf(file);
  if (!layer) return [`${file} is in no layer: add its folder to scripts/layers.ts`];
  const problems = [...source.matchAll(IMPORTS)].flatMap(([, type, fixed, dynamic]) => {
    const specifier = fixed ?? dynamic ?? "";
    const reason = judge(file, layer, { specifier, isTypeOnly: Boolean(type) });
    return reason ? [`${file} imports ${specifier}: ${reason}`] : [];
  });
  if (layer === "core" && /\bfetch\(/.test(source)) problems.push(`${file} calls fetch: core does no I/O`);
  return problems;
}

function judge(file: string, from: string, { specifier, isTypeOnly }: Import): string | undefined {
  if (!specifier.startsWith(".")) {
    const isPure = isTypeOnly || PURE_LIBRARIES.test(specifier);
    return from === "core" && !isPure ? "core does no I/O, so it takes only pure libraries" : undefined;
  }
  const target = path.posix.join(path.posix.dirname(file), specifier);
  if (/^(migrations\/|instructions\.md$|package\.json$)/.test(target)) return undefined;
  const to = layerOf(target);
  if (!to) return "that file is in no layer";
  if (to === from || to === "core" || EXCEPTIONS.has(`${from} > ${to}`)) return undefined;
  if (from === "tools") {
    return target === TOOL_CONTRACT ? undefined : `a tool imports only ${TOOL_CONTRACT}, core and libraries`;
  }
  if (NODE_LAYERS.includes(from)) {
    const isAllowed = isTypeOnly || NODE_LAYERS.includes(to);
    return isAllowed ? undefined : "Node-side code imports only Node-side code, core and types";
  }
  if (NODE_LAYERS.includes(to)) return "the Worker imports no Node-side code";
  if (to === "tools") return depthOf(from) <= depthOf("worker") ? undefined : "only the entry imports tools";
  return depthOf(to) > depthOf(from) ? undefined : `${to} is not below ${from}`;
}

function layerOf(file: string): string | undefined {
  if (file.startsWith("tools/")) return "tools";
  if (HTTP_FILES.test(file)) return "http";
  const names = [...WORKER_LAYERS.flat(), ...NODE_LAYERS];
  return names.find((name) => file.startsWith(`src/${name}/`) || file === `src/${name}.ts`);
}

function depthOf(layer: string): number {
  return WORKER_LAYERS.findIndex((row) => row.includes(layer));
}
