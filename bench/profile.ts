import { once } from "node:events";
import { writeFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { tmpdir } from "node:os";
import path from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { z } from "zod";
import { applyMigrations } from "../src/dev/local/migrate.ts";
import { PACKAGE_ROOT } from "../src/dev/local/package-root.ts";
import { SourceMaps } from "../src/dev/local/source-maps.ts";
import type { Bench } from "./support/bench.ts";
import { type Figure, formatNumber, markdownTable } from "./support/figures.ts";
import { Mentions } from "./support/mentions.ts";
import { patiently } from "./support/timing.ts";

const SAMPLE_EVERY_MICROSECONDS = 250;
const SHOWN = 20;
const PROFILE_FILE = path.join(tmpdir(), "oski-burst.cpuprofile");

type Inspect = <Result>(method: string, params?: object) => Promise<Result>;
type Node = Profiler.ProfileNode;

async function openInspector(bench: Bench, url: URL): Promise<Inspect> {
  const socket = new WebSocket(url.href);
  await patiently("the inspector", once(socket, "open"));
  bench.defer(async () => socket.close());
  let lastId = 0;
  return (method, params) => {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, method, params }));
    return patiently(
      method,
      new Promise((resolve, reject) =>
        socket.addEventListener("message", ({ data }) => {
          const reply = JSON.parse(String(data));
          if (reply.id === id) reply.error ? reject(new Error(reply.error.message)) : resolve(reply.result);
        }),
      ),
    );
  };
}

/** Three rankings of the same samples: by function, by package, and by the nearest caller in Oski's code. */
function describeProfile({ nodes, samples = [] }: Profiler.Profile, sources: SourceMaps): string[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const parents = new Map(nodes.flatMap((node) => (node.children ?? []).map((id) => [id, node] as const)));

  /** The build shortens functions' names, so a function is known by its place in the source. */
  function functionOf({ callFrame: { url, lineNumber, columnNumber, functionName } }: Node): string {
    const origin = sources.originOf(url, lineNumber + 1, columnNumber + 1);
    if (!origin) return `the runtime: \`${functionName || "(anonymous)"}\``;
    // Drizzle's own maps name a folder above its package.
    const place = origin.replace("node_modules/src/", "node_modules/drizzle-orm/");
    return path.relative(PACKAGE_ROOT, place).replace(/^.*node_modules\/|:\d+$/g, "");
  }
  const packageOf = (node: Node): string => /^(@[^/]+\/)?[^/:]+/.exec(functionOf(node))?.[0] ?? "";
  function callerOf(node: Node | undefined): string {
    if (!node) return "none: the runtime, or a library's own callbacks";
    return ["src", "tools"].includes(packageOf(node)) ? functionOf(node) : callerOf(parents.get(node.id));
  }

  const sampled = samples.flatMap((id) => byId.get(id) ?? []);
  const rankings = { "Self time": functionOf, Package: packageOf, "Nearest caller in Oski": callerOf };
  return Object.entries(rankings).map(([heading, nameOf]) => {
    const rows = [...Map.groupBy(sampled, (node) => nameOf(node))]
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, SHOWN)
      .map(([name, own]) => [name, `${((100 * own.length) / sampled.length).toFixed(1)}%`]);
    return markdownTable([heading, `Share of ${formatNumber(sampled.length)} samples`], rows);
  });
}

/** A CPU profile of the Worker during the burst. It starts Miniflare itself, to open workerd's inspector. */
export async function profile(bench: Bench): Promise<Figure[]> {
  const [bundle, standIns] = await Promise.all([bench.bundle("oski"), bench.standIns()]);
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      ...bundle.worker,
      modules: bundle.modules,
      modulesRoot: bundle.directory,
      bindings: { ...bundle.worker.bindings, ...z.record(z.string(), z.string()).parse(standIns.vars) },
      resourcePersistencePath: await bench.newFolder(),
      host: "127.0.0.1",
      inspectorPort: 0,
      cf: false,
      telemetry: { enabled: false },
      logRequests: false,
      handleStructuredLogs() {},
    }),
  );
  bench.defer(() => miniflare.dispose());
  standIns.slack.connect((await miniflare.ready).origin);
  await applyMigrations(await miniflare.getD1Database("DB"), bundle.migrations);

  const mentions = new Mentions(standIns);
  const count = bench.size(500, 100);
  await mentions.burstRate(count);
  const inspect = await openInspector(
    bench,
    new URL(`/core:user:${bundle.worker.name}`, await miniflare.getInspectorURL()),
  );
  await inspect("Profiler.enable");
  await inspect("Profiler.setSamplingInterval", { interval: SAMPLE_EVERY_MICROSECONDS });
  await inspect("Profiler.start");
  const rate = await mentions.burstRate(count);
  const taken = await inspect<{ profile: Profiler.Profile }>("Profiler.stop");
  mentions.checkAnsweredOnce();
  writeFileSync(PROFILE_FILE, JSON.stringify(taken.profile));

  bench.notes.push(
    ...describeProfile(taken.profile, new SourceMaps(bundle.sourceMapDirectory)),
    `Chrome's developer tools open the whole profile: ${PROFILE_FILE}`,
  );
  return [{ work: `A burst of ${count}, while profiled`, value: rate, unit: "answers/s" }];
}
