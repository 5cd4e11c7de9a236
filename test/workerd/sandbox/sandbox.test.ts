import { expect, test, vi } from "vitest";
import { Refusal } from "../../../src/core/refusal.ts";
import { compileTool } from "../../../src/features/generated-tools/sandbox/compile.ts";
import { runExamples } from "../../../src/features/generated-tools/sandbox/examples.ts";
import { AUTHORING_GUIDE } from "../../../src/features/generated-tools/sandbox/guide.ts";
import { runTool } from "../../../src/features/generated-tools/sandbox/run.ts";

const source = (body, fields = "") => `export default {
  name: "probe", description: "A probe", scope: "read", inputSchema: { type: "object" }, hosts: ["a.test"], ${fields}
  async run(input: unknown, context) { ${body} } };`;
const files = {
  read: async (path) => {
    throw new Refusal("not_found", `No ${path}`);
  },
  list: async () => ["é.md"],
  search: () => new Promise(() => {}),
};
const run = async (body, options = {}, fields = "") =>
  runTool(
    await compileTool(source(body, fields)),
    {},
    { files, fetch: async () => new Response("hello"), now: 0, timezone: "UTC", ...options },
  );

test("a tool gets files, refusals, fetch and the time", async () => {
  const result =
    await run(`return [await context.files.list(), await context.files.read("x").catch((e) => e.message),
    await (await context.fetch("https://a.test/")).text(), context.now]`);
  expect(result).toEqual({
    status: "ok",
    output: [["é.md"], "No x", "hello", "1970-01-01T00:00:00.000Z"],
  });
});

const little = { fuel: 20e6 };
test.each([
  ["for (;;) {}", "fuel", little],
  ["for (;;) try { for (;;) {} } catch {}", "fuel", little],
  ["for (;;) await null", "fuel", little],
  ['for (;;) "x".repeat(5e6).indexOf("y")', "fuel", little],
  ['/(a+)+b/.test("a".repeat(60))', "fuel", little],
  ["Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)", "fuel", little],
  ["const all = []; for (;;) try { all.push(new Uint8Array(1e6)) } catch {}", "memoryBytes"],
  ["const f = () => f() + 1; f()", "stackBytes"],
  ['JSON.parse("[".repeat(1e5))', "stackBytes"],
  ['return "x".repeat(6e4)', "outputBytes"],
  ['return "x".repeat(1e6)', "outputBytes"],
  ["for (;;) await context.files.list()", "requests"],
  ['await context.files.read("x".repeat(1e6))', "requestBytes"],
  ['await context.fetch("https://a.test/")', "responseBytes", { responseBytes: 4 }],
  ['await context.files.search({ query: "x" })', "wallMs", { wallMs: 50 }],
])("%s passes the limit on %s", async (body, limit, limits) => {
  expect(await run(body, { limits })).toMatchObject({ status: "limit", limit });
});

test("a timer fires during one long built-in call, and its signal ends the run", async () => {
  const controller = new AbortController();
  const list = async () => void setTimeout(() => controller.abort(), 20);
  const body = "await context.files.list(); Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)";
  expect((await run(body, { signal: controller.signal, files: { list } })).status).toBe("aborted");
});

test("a promise that never settles is an error", async () => {
  expect((await run("await new Promise(() => {})")).message).toContain("never settles");
});

test("a failed run says where it failed, also after it has sent a write", async () => {
  const body = 'await context.fetch("https://a.test/", { method: "post" }); throw new Error("late")';
  const fetch = vi.fn(async () => new Response());
  expect(await run(body, { fetch }, 'scope: "live",')).toEqual({
    status: "tool_error",
    message: "Error: late (line 3)",
  });
  expect(fetch.mock.calls.map(([, { method }]) => method)).toEqual(["POST"]);
});

test.each(['"https://b.test/"', '"https://a.test/", { method: "POST" }'])(
  "fetch(%s) is blocked",
  async (call) => {
    const fetch = vi.fn();
    expect(await run(`await context.fetch(${call})`, { fetch })).toMatchObject({
      status: "blocked",
    });
    expect(fetch).not.toHaveBeenCalled();
  },
);

test.each([
  ["\nconst = 1", "(2:"],
  ['\nimport fs from "node:fs";', "import anything (line 2)"],
  [source('await import("x")'), "import anything (line 3)"],
  [`${"(a=".repeat(24)}1${")=>1".repeat(24)}`, "nested too deeply"],
  ["export const a = 1", "default export"],
  [" ".repeat(40_000), "at most"],
  [source("", 'inputSchema: { type: "string" },'), "top level"],
  [source("", 'inputSchema: { type: "object", properties: { a: { pattern: "a" } } },'), "pattern"],
  [source("", 'hosts: ["*.test"],'), "wildcard"],
])("compiling refuses bad source %#", async (text, message) => {
  await expect(compileTool(text)).rejects.toThrow(message);
});

test("ordinary code near the size limit compiles", async () => {
  const line = "[1].map((a: number) => [a].map((b): number => Math.max(a, b)));\n";
  expect((await run(`${line.repeat(500)} return 1`)).output).toBe(1);
});

test("the guide's tool compiles, and its examples are judged", async () => {
  const tool = await compileTool(AUTHORING_GUIDE.split(/```(?:ts)?/)[1]);
  const responses = [{ url: "https://api.example.com/orders/1", body: { status: "sent" } }];
  const results = await runExamples(tool, [
    { input: { id: "1" }, expected: { status: "sent" }, responses },
    { input: { id: "1" }, expected: 1, responses },
    { input: { id: "2" }, expected: 1, responses },
    { input: {}, expected: 1 },
  ]);
  expect(results.map(({ problem }) => !problem)).toEqual([true, false, false, false]);
  expect(results[2].problem).toContain("no response for GET https://api.example.com/orders/2");
});

test("the globals that the guide rules out are absent", async () => {
  const names = /no global (.*?)\./.exec(AUTHORING_GUIDE)[1].split(/, | or /);
  expect((await run(`return ${JSON.stringify(names)}.filter((name) => name in globalThis)`)).output).toEqual(
    [],
  );
});
