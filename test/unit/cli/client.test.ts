import { expect, onTestFinished, test, vi } from "vitest";
import { OskiClient } from "../../../src/client/index.ts";
import { listen, sendJson } from "../../../src/dev/stand-ins/server.ts";

const action = { category: "deploy", action: "Deploy" };
const json =
  (body, status = 200, headers = {}) =>
  (response) =>
    sendJson(response, status, body, headers);
const refusal = (code, status, headers) => json({ error: { code, message: "No." } }, status, headers);
const drop = (response) => response.destroy();
const inState = (state) => json({ actionId: "a_1", state });

/** A client of a server that gives these answers in turn. */
async function answering(...answers) {
  const seen = [];
  const server = await listen(async ({ url, body, response }) => {
    seen.push({ path: url.pathname + url.search, body });
    answers.shift()(response);
  });
  onTestFinished(server.stop);
  return { seen, client: new OskiClient({ url: server.url, key: "key", retries: 2 }) };
}

test("a lost answer is asked for again, with the same idempotency key", async () => {
  const { client, seen } = await answering(drop, refusal("unavailable", 503), inState("released"));
  expect(await client.submit(action)).toMatchObject({ state: "released" });
  expect(seen.map(({ body }) => body)).toEqual(Array(3).fill(seen[0].body));
  expect(JSON.parse(seen[0].body).idempotencyKey).toHaveLength(36);
});

test("what is not safe to repeat is sent once, unless it was turned away unread", async () => {
  const busy = refusal("rate_limited", 429, { "retry-after": "0" });
  const { client, seen } = await answering(busy, drop);
  await expect(client.team.createKey("ci")).rejects.toMatchObject({ code: "unreachable" });
  expect(seen).toHaveLength(2);
});

test.each([
  [refusal("conflict", 409), "conflict", 409],
  [refusal("misconfigured", 500), "misconfigured", 500],
  [refusal("rate_limited", 429), "rate_limited", 429],
  [json({}, 307, { location: "/elsewhere" }), "bad_response", 307],
  [(response) => response.end("<html>"), "bad_response", 200],
])("a final error keeps its code: %#", async (answer, code, status) => {
  const { client, seen } = await answering(answer);
  await expect(client.status()).rejects.toMatchObject({ name: "OskiError", code, status });
  expect(seen).toHaveLength(1);
});

test("no path or id reaches another route, and a bad key is never quoted", async () => {
  const { client, seen } = await answering(json({}));
  await expect(client.files.delete("../keys/k_1")).rejects.toMatchObject({ code: "invalid_input" });
  await expect(client.approve("..")).rejects.toMatchObject({ code: "invalid_input" });
  await client.getAction("a/b?c");
  expect(seen).toEqual([{ path: "/api/v1/actions/a%2Fb%3Fc", body: "" }]);
  expect(() => new OskiClient({ url: client.url, key: "top\nsecret" })).toThrow(/^The key is missing/);
});

test("guard returns the result, with a warning, when only the report fails", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { client } = await answering(inState("released"), drop, drop, drop);
  const run = vi.fn(() => "done");
  expect(await client.guard(action, run)).toBe("done");
  expect(run).toHaveBeenCalledOnce();
  expect(warn.mock.calls[0][0]).toContain("a_1 ran");
});

test("guard does not run the original of an edited action", async () => {
  const edited = json({ actionId: "a_1", state: "released", version: 2, action: "Deploy to staging" });
  const { client, seen } = await answering(edited, json({}), edited, json({}), edited, json({}));
  const ran = [];
  await expect(client.guard(action, () => ran.push("Deploy"))).rejects.toMatchObject({ code: "edited" });
  expect(JSON.parse(seen[1].body).success).toBe(false);
  await expect(
    client.guard(action, (approved) => ran.push(`Deploy, as ${approved.actionId}`), { followsEdits: false }),
  ).rejects.toMatchObject({ code: "edited" });
  await client.guard(action, (approved) => ran.push(approved.action));
  expect(ran).toEqual(["Deploy to staging"]);
});

test("guard follows an approval that beats its withdrawal", async () => {
  const answers = [inState("pending"), inState("pending"), refusal("conflict", 409), inState("released")];
  const { client } = await answering(...answers, json({}));
  expect(await client.guard(action, () => "done", { timeoutSeconds: 0 })).toBe("done");
});

test("call spreads one input over the path, the query and the body", async () => {
  const { client, seen } = await answering(json({}), json({}), json({}));
  await client.call("POST /tools/:name/run", { name: "a/b", input: { raw: 1 } });
  await client.call("GET /tasks/:id", { id: "t_1", wait: 5 });
  await client.call("PUT /files/:path", { path: "/notes/50%.md", expect: "none", raw: "Hello" });
  expect(seen).toMatchObject([
    { path: "/api/v1/tools/a%2Fb/run", body: '{"input":{"raw":1}}' },
    { path: "/api/v1/tasks/t_1?wait=5", body: "" },
    { path: "/api/v1/files/notes/50%25.md?expect=none", body: "Hello" },
  ]);
  await expect(client.call("DELETE /keys/:id", {})).rejects.toMatchObject({ code: "invalid_input" });
});
