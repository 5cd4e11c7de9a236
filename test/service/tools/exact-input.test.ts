import { afterAll, beforeAll, expect, test } from "vitest";
import { callTool, inTurns, shareOski, until } from "../../support/index.ts";
import { startMcpServer, TOKEN } from "./mcp-server.ts";
import { approve, CODEGEN, install, resultOf, runTool, startCall } from "./support.ts";

const oski = shareOski({ settings: CODEGEN });
const optional = { anyOf: [{ type: "string" }, { type: "null" }], default: null };
const inputSchema = {
  type: "object",
  properties: {
    id: { type: "number" },
    notify: { type: "boolean", default: true },
    changes: { type: "object", properties: { state: optional, owner: optional } },
  },
  required: ["id"],
};
const input = { id: 7, changes: { state: "closed" } };
const server = await startMcpServer([
  { name: "update", inputSchema, annotations: { destructiveHint: false } },
  { name: "find", inputSchema, annotations: { readOnlyHint: true } },
]);
afterAll(() => server.stop());
beforeAll(async () => {
  const { revision } = (
    await oski.api("POST", "/connections", { name: "desk", url: server.url, token: TOKEN })
  ).body;
  await oski.api("POST", "/connections/desk/confirm", { revision, suggested: true });
});

test("a server gets exactly what the model wrote", async () => {
  const task = await startCall(oski, "call_tool", { name: "desk__update", input });
  await approve(oski, (await task.pending()).actionId);
  await task.reply();
  expect(server.calls.at(-1)).toEqual({ name: "update", input });

  const withExtra = { ...input, cursor: "a" };
  await resultOf(oski, "call_tool", { name: "desk__find", input: withExtra });
  expect(server.calls.at(-1)).toEqual({ name: "find", input: withExtra });
});

test("a server gets exactly what an editor wrote", async () => {
  const task = await startCall(oski, "call_tool", { name: "desk__update", input });
  const { actionId } = await task.pending();
  const edited = { id: 8, changes: { owner: "sam" } };
  await oski.api("POST", `/actions/${actionId}/edit`, { version: 1, input: edited });
  await approve(oski, actionId);
  await task.reply();
  expect(server.calls.at(-1).input).toEqual(edited);
});

test("a generated tool gets exactly what was written", async () => {
  await install(oski, "echo", "return input;", { inputSchema });
  expect(await runTool(oski, "echo", input)).toEqual({ result: input });
});

test("an input that breaks the schema is still refused, by name", async () => {
  const bad = { id: 7, changes: { state: 3 } };
  expect(await resultOf(oski, "call_tool", { name: "desk__update", input: bad })).toContain("changes.state");
});

test("a rejection rules out that call to a server, and no other", async () => {
  const update = (id) => callTool("call_tool", { name: "desk__update", input: { id } });
  oski.model.script = inTurns(update(1), update(1), update(2), "Done.");
  await oski.api("POST", "/tasks", { text: "Close them." });
  const pending = () => until(async () => (await oski.api("GET", "/actions?state=pending")).body.actions[0]);
  await oski.api("POST", `/actions/${(await pending()).actionId}/decision`, { decision: "reject" });
  await approve(oski, (await pending()).actionId);
  expect(server.calls.at(-1).input).toEqual({ id: 2 });
});
