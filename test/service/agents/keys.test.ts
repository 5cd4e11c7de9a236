import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { gate, shareOski, startOski, verdict } from "../../support/index.ts";
import { auditRows, decide, newAgent } from "./agent.ts";

const oski = shareOski();

test("a key is shown once, stored as a hash and audited", async () => {
  const { id, key } = await newAgent(oski, { name: " Claude-Code " });

  expect(key).toMatch(/^oski_\w{32,}$/);
  expect((await oski.api("GET", "/keys")).body.keys).toContainEqual({
    id,
    name: "claude-code",
    scope: "agent",
    createdAt: expect.any(String),
    revokedAt: null,
  });
  const row = await oski.d1.prepare("SELECT * FROM api_keys WHERE id = ?").bind(id).first();
  expect(row.hash).toBe(createHash("sha256").update(key).digest("hex"));
  const trail = await auditRows(oski);
  expect(trail.at(-1)).toMatchObject({ type: "key.created", actor: "key:operator", data: { id } });
  expect(JSON.stringify([row, trail, oski.output])).not.toContain(key);
});

test.each(["Oski", "operator", "my agent", "", "оski"])("a key cannot be named %j", async (name) => {
  const { status, body } = await oski.api("POST", "/keys", { name });
  expect([status, body.error.message]).toEqual([400, expect.stringMatching(/^name: /)]);
});

test("a known key needs no D1, and a revocation holds even while D1 is down", async () => {
  const agent = await newAgent(oski);
  await agent.api("GET", "/status");
  await oski.failStorage("d1", { match: "api_keys" });
  expect((await agent.api("GET", "/status")).status).toBe(200);

  await oski.api("DELETE", `/keys/${agent.id}`);
  expect((await agent.api("GET", "/status")).status).toBe(401);

  await oski.healStorage();
  expect((await oski.api("DELETE", `/keys/${agent.id}`)).body.revokedAt).toEqual(expect.any(String));
  expect((await agent.api("GET", "/status")).status).toBe(401);
  const revocations = (await auditRows(oski)).filter((row) => row.type === "key.revoked");
  expect(revocations.map((row) => row.data.id)).toEqual([agent.id]);
  expect((await oski.api("DELETE", "/keys/k_none")).status).toBe(404);
});

test("a key that is revoked in the middle of a request gets no verdict", async () => {
  const agent = await newAgent(oski);
  const held = gate();
  oski.model.oneShot = () => held.wait(verdict());
  const submitted = agent.submit();
  await held.reached;
  await oski.api("DELETE", `/keys/${agent.id}`);
  held.open();
  expect((await submitted).error.code).toBe("unauthorized");
  expect((await oski.api("GET", "/actions?state=pending")).body.actions).toEqual([]);
});

test("revoking the last key of a name cancels what it left waiting, and nothing else", async () => {
  const [first, second] = [await newAgent(oski, { name: "gone" }), await newAgent(oski, { name: "gone" })];
  await newAgent(oski, { name: "gone", scope: "files" });
  const waiting = await first.submit({ action: "One that waits" });
  const approved = await first.submit({ action: "One that may be under way" });
  await decide(oski, approved.actionId);
  const others = await (await newAgent(oski)).submit();
  const read = async ({ actionId }) => (await oski.api("GET", `/actions/${actionId}`)).body;

  await oski.api("DELETE", `/keys/${first.id}`);
  expect((await read(waiting)).state).toBe("pending");

  await oski.api("DELETE", `/keys/${second.id}`);
  expect(await read(waiting)).toMatchObject({
    state: "cancelled",
    reason: expect.stringContaining("revoked"),
  });
  expect([(await read(approved)).state, (await read(others)).state]).toEqual(["released", "pending"]);
});

test("a key outlives a restart, and its successor inherits its actions", async () => {
  const old = await newAgent(oski, { name: "rotated" });
  const { actionId } = await old.submit();
  const successor = await newAgent(oski, { name: "rotated" });
  await oski.api("DELETE", `/keys/${old.id}`);
  await oski.restart();
  expect((await old.api("GET", `/actions/${actionId}`)).status).toBe(401);
  expect((await successor.api("GET", `/actions/${actionId}`)).status).toBe(200);
});

test("an agent sees and reports on its own actions only", async () => {
  const [owner, other] = [await newAgent(oski), await newAgent(oski)];
  const { actionId } = await owner.submit({ idempotencyKey: "one" });
  await decide(oski, actionId);

  for (const [method, route, body] of [
    ["GET", ""],
    ["POST", "/outcome", { success: true }],
    ["POST", "/recover", { error: "failed" }],
    ["POST", "/cancel"],
  ]) {
    expect((await other.api(method, `/actions/${actionId}${route}`, body)).status, route).toBe(404);
  }
  expect((await other.api("GET", "/actions")).body.actions).toEqual([]);
  expect((await other.api("GET", "/status")).body).toMatchObject({ recent: [], pendingCount: 0, trust: [] });
  expect((await other.submit({ idempotencyKey: "one" })).actionId).not.toBe(actionId);
});

test("each scope opens its own routes and no others", async () => {
  const agent = await newAgent(oski);
  const files = await newAgent(oski, { scope: "files" });
  const admin = await newAgent(oski, { scope: "admin" });
  const { actionId } = await agent.submit();
  const forAdmins = [
    ["POST", `/actions/${actionId}/edit`, { version: 1, input: { action: "Deploy all" } }],
    ["POST", `/actions/${actionId}/decision`, { decision: "approve" }],
    ["POST", "/trust/grant", { category: "deploy", caller: agent.name }],
    ["POST", "/trust/floor", { category: "deploy", caller: agent.name, level: "reversible" }],
    ["POST", "/tasks", { text: "hello" }],
    ["POST", "/keys", { name: "more" }],
    ["GET", "/keys"],
    ["GET", "/audit"],
    ["GET", "/settings"],
    ["GET", "/search?q=a"],
  ];
  for (const request of forAdmins) {
    const statuses = [(await agent.api(...request)).status, (await files.api(...request)).status];
    expect(statuses, request[1]).toEqual([403, 403]);
    expect((await admin.api(...request)).status, request[1]).toBeLessThan(300);
  }
  expect((await files.api("PUT", "/files/a.md", "text")).status).toBe(200);
  expect((await agent.api("GET", "/files/a.md")).status).toBe(403);
  expect((await files.submit()).error.code).toBe("forbidden");
});

test("the audit log names the key, whatever agentId claims", async () => {
  const agent = await newAgent(oski);
  const { actionId, caller } = await agent.submit({ agentId: "oski" });
  const rows = (await auditRows(oski)).filter((row) => row.actionId === actionId);
  expect([caller, rows[0].actor]).toEqual([agent.name, `key:${agent.name}`]);
});

test("a key's 1,201st request in a minute is told when to come back", async () => {
  const [busy, quiet] = [await newAgent(oski), await newAgent(oski)];
  const nextMinute = () => oski.advanceClock(60_000 - (oski.now() % 60_000));
  await nextMinute();
  const send = async () => {
    for (let sent = 0; sent < 60; sent++) expect((await busy.api("GET", "/trust")).status).toBe(200);
  };
  await Promise.all(Array.from({ length: 20 }, send));

  const { status, headers, body } = await busy.api("GET", "/trust");
  expect([status, body.error.code]).toEqual([429, "rate_limited"]);
  expect(headers.get("retry-after")).toMatch(/^([1-9]|[1-5]\d|60)$/);
  expect((await quiet.api("GET", "/trust")).status).toBe(200);
  await nextMinute();
  expect((await busy.api("GET", "/trust")).status).toBe(200);
});

test("erasing the team ends a key that the Worker remembers", async () => {
  const erased = await startOski();
  const agent = await newAgent(erased);
  expect((await agent.api("GET", "/status")).status).toBe(200);
  expect((await erased.api("DELETE", "/team?confirm=home")).body.erased).toBe(true);
  expect((await agent.api("GET", "/status")).status).toBe(401);
});
