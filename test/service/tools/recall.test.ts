import { expect, onTestFinished, test } from "vitest";
import { listen, sendJson } from "../../../src/dev/stand-ins/server.ts";
import { gate, shareOski } from "../../support/index.ts";
import { startMcpServer, TOKEN } from "./mcp-server.ts";
import { actionIn, approve, CODEGEN, install, startCall } from "./support.ts";

const oski = shareOski({ settings: CODEGEN });

/** Pauses while a granted tool waits at `held`, and checks that its effect comes only with an approval, once. */
async function pauseOnTheWay(name, held, effects) {
  await oski.api("POST", "/resume");
  await oski.api("POST", "/trust/grant", { category: name.toLowerCase() });
  const task = await startCall(oski, "call_tool", { name, input: {} });
  await held.reached;
  await oski.api("POST", "/pause");
  held.open();
  const { actionId } = await task.pending();
  expect([(await actionIn(oski, actionId, "pending")).rule, effects.length]).toEqual(["paused", 0]);
  await approve(oski, actionId);
  await task.reply();
  expect(effects).toHaveLength(1);
}

test("a pause holds an MCP call whose session had begun", async () => {
  const tool = { name: "comment", inputSchema: { type: "object" }, annotations: { destructiveHint: false } };
  const server = await startMcpServer([tool]);
  onTestFinished(() => server.stop());
  const { revision } = (
    await oski.api("POST", "/connections", { name: "desk", url: server.url, token: TOKEN })
  ).body;
  await oski.api("POST", "/connections/desk/confirm", { revision, suggested: true });
  const held = gate();
  server.beforeListing = () => held.wait();
  await pauseOnTheWay("desk__comment", held, server.calls);
});

test("a pause holds a generated tool between its GET and its POST", async () => {
  const [held, posts] = [gate(), []];
  const server = await listen(async ({ url, response }) => {
    if (url.pathname === "/write") posts.push(url);
    sendJson(response, 200, await held.wait({}));
  });
  onTestFinished(() => server.stop());
  const body = `await context.fetch("${server.url}/read"); await context.fetch("${server.url}/write", { method: "POST" }); return "Sent.";`;
  await install(oski, "order", body, { hosts: [new URL(server.url).host], scope: "live" });
  await pauseOnTheWay("order", held, posts);
});
