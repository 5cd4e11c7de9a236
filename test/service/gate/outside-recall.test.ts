import { beforeEach, expect, test } from "vitest";
import { shareOski, until, verdict, visibleText } from "../../support/index.ts";
import { decide, newAgent } from "../agents/agent.ts";
import { labelsOf, whisperedTo } from "../conversation.ts";

const oski = shareOski();
const REVERSIBLE = { irreversibility: "reversible" };
const harmless = () => verdict(REVERSIBLE);

beforeEach(async () => {
  oski.model.oneShot = harmless;
  oski.slack.ephemerals.length = 0;
  await oski.api("POST", "/resume");
  // Cards that are left open would fold later ones into a digest.
  for (const { actionId } of (await oski.api("GET", "/actions?state=pending")).body.actions)
    await oski.api("POST", `/actions/${actionId}/cancel`);
});

const read = async ({ actionId }) => (await oski.api("GET", `/actions/${actionId}`)).body;
const outbox = async (agent) => (await agent.api("GET", "/actions?state=released")).body.actions;
const report = (agent, { actionId }, success = true) =>
  agent.api("POST", `/actions/${actionId}/outcome`, { success });
const trustOf = async (agent) => (await agent.api("GET", "/trust")).body.trust[0];
const change = (what, agent, more = {}) =>
  oski.api("POST", `/trust/${what}`, { category: "deploy", caller: agent.name, ...more });
const cardOf = ({ actionId }) =>
  until(() => oski.slack.postsIn("COPS").find((post) => visibleText(post).includes(`|${actionId}>`)));

async function grantedAgent() {
  const agent = await newAgent(oski);
  await change("grant", agent);
  return agent;
}

async function earn(agent, count, fields = {}) {
  for (let n = 0; n < count; n++) {
    const action = await agent.submit(fields);
    await decide(oski, action.actionId);
    await report(agent, action);
  }
}

test("an edit is supervised again, and saving it does not approve what became escalated", async () => {
  const { slack, model } = oski;
  const action = await (await newAgent(oski)).submit({
    action: "SELECT count(*) FROM orders",
    ...REVERSIBLE,
  });
  const card = await cardOf(action);
  model.oneShot = () => verdict({ score: 0.2, why: "It drops a table.", irreversibility: "irreversible" });
  await slack.click(card, "Edit");
  const saved = await slack.submitModal({ action: "DROP TABLE orders" });
  expect(await read(action)).toMatchObject({
    state: "pending",
    verdict: "escalate",
    score: 0.2,
    why: "It drops a table.",
  });
  expect(JSON.stringify(saved.body)).toContain("not approved");
  await until(() => /Escalated.*20% sure/s.test(visibleText(card)));
});

test.each([
  ["no opinion", {}, () => "Hm.", { verdict: "escalate", score: null, level: "reversible" }],
  [
    "a kinder opinion",
    { verdict: "escalate", irreversibility: "external" },
    harmless,
    { verdict: "escalate", level: "external" },
  ],
  ["the same opinion", {}, harmless, { verdict: "supervised", level: "reversible", needsFreshLook: false }],
])("an edit that gets %s is no looser, and leaves the floor", async (_name, first, second, expected) => {
  const agent = await newAgent(oski);
  oski.model.oneShot = () => verdict({ ...REVERSIBLE, ...first });
  const { actionId } = await agent.submit(REVERSIBLE);
  oski.model.oneShot = second;
  const { body } = await oski.api("POST", `/actions/${actionId}/edit`, {
    version: 1,
    input: { action: "Deploy more" },
  });
  expect(body).toMatchObject({ state: "pending", ...expected });
  expect(oski.model.requests.at(-1).text).toContain("Deploy more");
  expect((await trustOf(agent)).floor).toBe("reversible");
});

test.each([
  ["an admin", (agent) => change("floor", agent, { level: "irreversible" })],
  ["another submission", (agent) => agent.submit({ irreversibility: "irreversible" })],
])("a floor that %s raises holds for what is pending and what is released", async (_name, raise) => {
  const agent = await newAgent(oski);
  const [pending, released] = [await agent.submit({ action: "Refund 5000" }), await agent.submit()];
  const card = await cardOf(pending);
  await oski.slack.click(await cardOf(released), "Approve");
  await raise(agent);
  await change("floor", agent, { level: "external" });
  await oski.slack.click(card, "Approve");
  const escalated = { state: "pending", level: "irreversible", verdict: "escalate", approvals: [] };
  expect([await read(pending), await read(released)]).toMatchObject([escalated, escalated]);
  expect((await until(() => whisperedTo(oski.slack, "UMEMBER")))[0]).toContain("an admin");
});

test.each([
  ["by default", {}, harmless],
  ["by the supervisor's reading", REVERSIBLE, () => verdict({ irreversibility: "external" })],
])(
  "trust earned as external %s frees nothing reversible, until an admin says so",
  async (_name, fields, opinion) => {
    const agent = await newAgent(oski);
    oski.model.oneShot = opinion;
    await earn(agent, 12, fields);
    oski.model.oneShot = harmless;
    expect(await agent.submit(REVERSIBLE)).toMatchObject({ state: "pending", rule: "not_earned" });
    await earn(agent, 1, REVERSIBLE);
    expect(await trustOf(agent)).toMatchObject({
      n: 13,
      unattended: false,
      distance: expect.stringMatching(/^11 more/),
    });
    await change("floor", agent, { level: "reversible" });
    expect(await agent.submit(REVERSIBLE)).toMatchObject({ state: "released", rule: "trusted" });
  },
);

test("one action that the supervisor read as external costs a reversible category nothing", async () => {
  const agent = await newAgent(oski);
  await earn(agent, 12, REVERSIBLE);
  oski.model.oneShot = () => verdict({ irreversibility: "external" });
  await earn(agent, 1, REVERSIBLE);
  oski.model.oneShot = harmless;
  expect((await agent.submit(REVERSIBLE)).state).toBe("released");
});

test('"This was wrong" cancels what has not been reported, and its agent can still report', async () => {
  const agent = await newAgent(oski);
  const action = await agent.submit();
  await decide(oski, action.actionId);
  await oski.api("POST", `/actions/${action.actionId}/wrong`);
  expect(await outbox(agent)).toEqual([]);
  expect(await read(action)).toMatchObject({ state: "cancelled", reason: "A person marked it wrong." });
  expect([(await report(agent, action)).status, (await report(agent, action)).status]).toEqual([200, 200]);
  expect(await read(action)).toMatchObject({
    state: "succeeded",
    result: expect.stringContaining("had begun before"),
  });
  expect(await trustOf(agent)).toMatchObject({ n: 1, probation: 3 });
});

test("a failure sends the category's other unattended actions back, and no other category's", async () => {
  const [agent, other] = [await grantedAgent(), await grantedAgent()];
  const [first, second] = [await agent.submit(), await agent.submit(), await other.submit()];
  await report(agent, first, false);
  expect([(await outbox(agent)).length, (await outbox(other)).length]).toEqual([0, 1]);
  expect(await read(second)).toMatchObject({ state: "pending", rule: "probation" });
  expect((await report(agent, second)).status).toBe(200);
  expect(await trustOf(agent)).toMatchObject({ n: 1, probation: 3 });
});

test("an action that was never released takes no outcome", async () => {
  const agent = await newAgent(oski);
  const action = await agent.submit();
  expect((await report(agent, action)).status).toBe(409);
  await agent.api("POST", `/actions/${action.actionId}/cancel`);
  expect((await report(agent, action)).status).toBe(409);
});

test("a receipt, and an action in a digest, become cards that expire", async () => {
  await oski.advanceClock(61_000);
  const agent = await grantedAgent();
  const actions = [];
  for (let n = 0; n < 6; n++) actions.push(await agent.submit());
  await oski.idle();
  for (const action of actions.slice(1, 5)) await report(agent, action);
  await change("revoke", agent);
  for (const action of [actions[0], actions[5]]) {
    const card = await cardOf(action);
    await until(() => labelsOf(card).includes("Approve"));
  }
  await oski.advanceClock(7.1 * 86_400_000);
  const card = await cardOf(actions[5]);
  await until(() => visibleText(card).includes("Expired"));
});

test("a hook's call that was let through asks no one after a pause, and its outcome is recorded", async () => {
  const agent = await newAgent(oski);
  const call = (id, hook_event_name) =>
    agent.api("POST", "/hooks/claude-code", {
      hook_event_name,
      session_id: "s",
      tool_use_id: id,
      cwd: "/repo",
      tool_name: "Write",
      tool_input: { file_path: "/repo/a.md", content: "a" },
    });
  const held = call("one", "PreToolUse");
  const [action] = await until(async () => (await agent.api("GET", "/actions")).body.actions);
  await decide(oski, action.actionId);
  await held;
  await change("grant", agent, { category: action.category });
  await call("two", "PreToolUse");
  await oski.api("POST", "/pause");
  const states = async () => (await agent.api("GET", "/actions")).body.actions.map(({ state }) => state);
  expect(await states()).toEqual(["released", "cancelled"]);
  expect((await call("two", "PreToolUse")).body.hookSpecificOutput.permissionDecision).not.toBe("allow");
  await call("two", "PostToolUse");
  expect(await states()).toEqual(["released", "succeeded"]);
});

test.each([
  ["granted", () => {}, /^Runs unattended/],
  ["paused", () => oski.api("POST", "/pause"), /^Paused/],
  ["on probation", async (agent) => report(agent, await agent.submit(), false), /^On probation/],
  ["granted, and then irreversible", (agent) => change("floor", agent, { level: "irreversible" }), /^Never/],
  ["revoked", (agent) => change("revoke", agent), /^Waits for a person/],
])("Trust says what the gate does with a category that is %s", async (_name, prepare, words) => {
  const agent = await grantedAgent();
  await prepare(agent);
  const { distance, unattended } = await trustOf(agent);
  expect(distance).toMatch(words);
  expect(unattended).toBe((await agent.submit()).state === "released");
});

test("Trust goes by a tool's own level, whatever the floor", async () => {
  const floor = await oski.api("POST", "/trust/floor", { category: "slack_post_draft", level: "reversible" });
  expect(floor.body.distance).toContain("only if an admin grants it");
});
