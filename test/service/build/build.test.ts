import { readFileSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import path from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { bundleWorker } from "../../../src/dev/local/bundle.ts";
import { startRuntime } from "../../../src/dev/local/runtime.ts";

/** The source files of a module, and of all that it imports before it runs. */
function sourcesAtStart(file, seen = new Set()) {
  if (seen.has(file)) return [];
  seen.add(file);
  const imports = [...readFileSync(file, "utf8").matchAll(/(?:from|import)"(\.\/[^"]+\.js)"/g)];
  return [
    ...JSON.parse(readFileSync(`${file}.map`, "utf8")).sources,
    ...imports.flatMap(([, name]) => sourcesAtStart(path.join(path.dirname(file), name), seen)),
  ];
}

test("a start loads no page, model SDK, document reader, MCP library or sandbox engine", () => {
  const { modules } = inject("build").bundle;
  const atStart = sourcesAtStart(modules[0].path).join("\n");
  const all = modules
    .flatMap((module) => (module.type === "ESModule" ? sourcesAtStart(module.path) : []))
    .join("\n");
  const late = [
    "hono/dist/jsx/",
    "/unpdf/",
    "/fflate/",
    "/openai/",
    "/@anthropic-ai/",
    "/@modelcontextprotocol/",
    "/@jitl/",
  ];
  expect(atStart).toContain("/drizzle-orm/");
  expect(late.filter((name) => all.includes(name))).toEqual(late);
  expect(late.filter((name) => atStart.includes(name))).toEqual([]);
});

test("an error in a chunk that the object loaded is logged with its function, file and line", async () => {
  const bundle = await bundleWorker({
    config: "wrangler.toml",
    entry: path.join(import.meta.dirname, "failing-worker.ts"),
    outDir: await mkdtemp(path.join(inject("scratch"), "build-")),
  });
  const lines = [];
  const runtime = await startRuntime({ bundle, isMigrated: true, onLog: (line) => lines.push(line) });
  onTestFinished(runtime.stop);
  expect(await (await fetch(runtime.url)).text()).toBe("logged");
  await expect
    .poll(() => lines.join("\n"), { timeout: 60_000 })
    .toMatch(/failLate.* \(.*test\/service\/build\/loaded-late\.ts:2:9\)/);
});
