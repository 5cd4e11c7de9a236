import { expect, test } from "vitest";
import { gate, startOski, until, verdict } from "../../support/index.ts";
import { decide, newAgent } from "../agents/agent.ts";
import { clientOf } from "../cli/run.ts";
import { command, DAY } from "../conversation.ts";
import { signIn } from "../pages/visitor.ts";

// A key may store a quarter: two and a half of these actions.
const OPTIONS = { settings: { OSKI_DAILY_STORAGE_MB: "1" }, clock: "2027-03-01T10:00:00Z" };
const LARGE = { agentId: "bot", category: "deploy", action: "x ".repeat(50_000) };
const SPENT = { status: 429, body: { error: { code: "quota_exceeded" } } };

async function submitUntilRefused({ api }) {
  const ids = [];
  for (let n = 0; n < 15; n++) {
    const reply = await api("POST", "/actions", LARGE);
    if (reply.status !== 200) return { ids, reply };
    ids.push(reply.body.actionId);
  }
  throw new Error("Nothing was refused.");
}

test("a key stops at its share, through restarts and a new key, until the next day", async () => {
  const oski = await startOski(OPTIONS);
  const agent = await newAgent(oski);
  const { ids, reply } = await submitUntilRefused(agent);
  expect(ids).toHaveLength(3);
  expect(reply).toMatchObject(SPENT);
  expect(reply.body.error.message).toMatch(/0.25 MB.*midnight UTC/);
  expect(reply.headers.get("retry-after")).toBeNull();
  await expect(clientOf(oski, { key: agent.key, retries: 1000 }).submit(LARGE)).rejects.toMatchObject({
    code: "quota_exceeded",
  });

  await decide(oski, ids[0]);
  expect((await agent.api("POST", `/actions/${ids[0]}/outcome`, { success: true })).status).toBe(200);
  expect(await (await newAgent(oski)).submit()).toMatchObject({ state: "pending" });
  await until(() => JSON.stringify(oski.slack.postsIn("COPS")).includes("daily quota"));

  await oski.api("PATCH", "/settings", { timezone: "Pacific/Kiritimati" });
  await oski.restart();
  expect(await (await newAgent(oski, agent)).api("POST", "/actions", LARGE)).toMatchObject(SPENT);
  await oski.advanceClock(DAY);
  expect(await agent.submit()).toMatchObject({ state: "pending" });
});

test("a burst cannot pass the quota while its supervisor calls are under way", async () => {
  const oski = await startOski(OPTIONS);
  const agent = await newAgent(oski);
  const held = gate();
  oski.model.oneShot = () => held.wait(verdict());
  const statuses = [];
  const burst = Array.from({ length: 12 }, async () =>
    statuses.push((await agent.api("POST", "/actions", LARGE)).status),
  );
  await until(() => statuses.length >= 9);
  held.open();
  await Promise.all(burst);
  expect(statuses.filter((status) => status === 200)).toHaveLength(3);
});

test("when the team's quota is spent, people still decide, pause and revoke", async () => {
  const oski = await startOski(OPTIONS);
  const admin = await newAgent(oski, { scope: "admin" });
  const { ids, reply } = await submitUntilRefused(oski);
  expect(reply.body.error.message).toContain("This team has stored its daily quota of 1 MB");
  expect(await admin.api("PUT", "/files/a.md", "text")).toMatchObject(SPENT);
  expect(await command(oski.slack, "what is new?")).toContain("daily quota");
  for (const id of ids) expect((await decide(oski, id, "reject")).body.state).toBe("rejected");

  // Each decision is recorded with its input, which has overdrawn the quota.
  const roles = Array.from({ length: 100 }, () => "語".repeat(100));
  expect(await admin.api("PATCH", "/settings", { roles })).toMatchObject(SPENT);
  expect((await admin.api("POST", "/trust/revoke", { category: "deploy" })).status).toBe(200);
  expect((await (await signIn(oski, "UADMIN")).get("/audit")).status).toBe(200);
  await command(oski.slack, "pause", { user: "UADMIN" });
  expect((await oski.api("GET", "/status")).body.paused).toBe(true);
  expect((await oski.api("DELETE", `/keys/${admin.id}`)).status).toBe(200);
});
