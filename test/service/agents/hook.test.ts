import { beforeEach, expect, test } from "vitest";
import { shareOski, until, visibleText } from "../../support/index.ts";
import { type Agent, auditRows, decide, newAgent } from "./agent.ts";

const oski = shareOski();
let agent: Agent;
let calls = 0;

beforeEach(async () => {
  agent = await newAgent(oski);
});

/** One tool call, as Claude Code reports it. */
function call(tool_name, tool_input) {
  const event = { session_id: "s", tool_use_id: `toolu_${++calls}`, cwd: "/shop", tool_name, tool_input };
  const send = async (fields, query = "") =>
    (await agent.api("POST", `/hooks/claude-code${query}`, { ...event, ...fields })).body;
  return {
    async before(wait = 60) {
      const body = await send({ hook_event_name: "PreToolUse" }, `?wait=${wait}`);
      return body.hookSpecificOutput ?? body;
    },
    succeeded: (tool_response = {}) => send({ hook_event_name: "PostToolUse", tool_response }),
    failed: (error, fields) => send({ hook_event_name: "PostToolUseFailure", error, ...fields }),
  };
}

const bash = (command) => call("Bash", { command });
const actions = async (query = "") => (await agent.api("GET", `/actions${query}`)).body.actions;
const held = async () => (await until(() => actions("?state=pending")))[0];
const trust = async () => (await agent.api("GET", "/trust")).body.trust;

async function approved(toolCall) {
  const answer = toolCall.before();
  await decide(oski, (await held()).actionId);
  expect((await answer).permissionDecision).toBe("allow");
  return toolCall;
}

test("a read makes no action and no model call", async () => {
  const before = oski.model.requests.length;
  for (const read of [call("Read", { file_path: "/shop/a" }), bash("git status | head")]) {
    expect([await read.before(), await read.succeeded()]).toEqual([{}, {}]);
  }
  expect([await actions(), oski.model.requests.length]).toEqual([[], before]);
});

test("a click in Slack allows the call, and repeats change nothing", async () => {
  const push = bash("git push origin release");
  const answers = Promise.all([push.before(), push.before()]);
  const card = await until(() =>
    oski.slack.postsIn("COPS").find((post) => visibleText(post).includes("origin release")),
  );
  await oski.slack.click(card, "Approve");

  const [first, second] = await answers;
  expect(first).toMatchObject({ hookEventName: "PreToolUse", permissionDecision: "allow" });
  await push.succeeded();
  await push.succeeded();
  expect([second, await push.before()]).toEqual([first, first]);
  expect(await actions()).toMatchObject([
    { category: "bash git push", level: "external", state: "succeeded" },
  ]);
  expect(await trust()).toMatchObject([{ n: 1 }]);
});

test("edits earn their way, and lend nothing to a write elsewhere", async () => {
  const write = (file_path) => call("Write", { file_path, content: "text" });
  for (let count = 0; count < 12; count++) await (await approved(write("/shop/a.ts"))).succeeded();

  expect((await write("/etc/hosts").before(0)).permissionDecision).toBe("ask");
  expect((await write("/shop/.claude/settings.json").before(0)).permissionDecision).toBe("ask");
  expect((await write("/shop/b.ts").before(0)).permissionDecision).toBe("allow");
});

test.each([
  ["bash write project", "echo note >> NOTES.md", ["> data/app.db", "echo X=1 > .env", "echo a >| NOTES.md"]],
  ["bash docker compose down", "docker compose down", ["docker compose down -v"]],
  ["bash git checkout", "git checkout main", ["git checkout src/", "git checkout Makefile"]],
  ["bash git restore", "git restore --staged .", ["git restore ."]],
  ["bash git rm", "git rm old.ts", ["git rm -rf ."]],
  ["bash aws s3 sync", "aws s3 sync a s3://b", ["aws s3 sync a s3://b --delete"]],
  ["bash psql", "psql -c 'select 1'", ["psql -c 'drop table a'", "psql < dump.sql"]],
])("a grant of %s covers only the harmless form", async (category, harmless, harmful) => {
  await oski.api("POST", "/trust/grant", { category, caller: agent.name });
  expect((await bash(harmless).before(0)).permissionDecision).toBe("allow");
  for (const command of harmful) expect((await bash(command).before(0)).permissionDecision).toBe("ask");
});

test("a rejection is a denial with the reason", async () => {
  const answer = bash("git push").before();
  await decide(oski, (await held()).actionId, "reject", "Not on a Friday");
  expect(await answer).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("Not on a Friday"),
  });
});

test.each(["approved", "left undecided"])(
  "an edit that is %s never lets the original run",
  async (ending) => {
    const push = bash("git push origin main");
    const answer = push.before();
    const { actionId } = await held();
    await oski.api("POST", `/actions/${actionId}/edit`, {
      version: 1,
      input: { action: "git push origin fix" },
    });
    if (ending === "approved") await decide(oski, actionId);
    else await push.before(0);

    expect(await answer).toMatchObject({
      permissionDecision: "deny",
      permissionDecisionReason: expect.stringContaining("git push origin fix"),
    });
    expect(await actions()).toMatchObject([{ state: "cancelled" }]);
    expect(await push.before()).toEqual(await answer);
    await push.succeeded();
    expect(await trust()).toMatchObject([{ n: 0 }]);
  },
);

test("with no decision in time the action is cancelled, and a local run is only put on record", async () => {
  const push = bash("git push");
  expect((await push.before(0.05)).permissionDecision).toBe("ask");
  const [{ actionId, state }] = await actions();
  expect([state, (await decide(oski, actionId)).status]).toEqual(["cancelled", 409]);

  expect([await push.succeeded(), await push.succeeded()]).toEqual([{}, {}]);
  expect(await trust()).toMatchObject([{ n: 0 }]);
  const rows = (await auditRows(oski)).filter((row) => row.actionId === actionId);
  expect(rows.map((row) => row.type)).toEqual(["action.verdict", "action.cancelled", "action.ran_locally"]);
});

test("a failure counts, but not a failing test or an interruption", async () => {
  await (await approved(bash("git push"))).failed("Exit code 1\nrejected");
  await (await approved(bash("npm test"))).failed("Exit code 1\n2 failed");
  await (await approved(bash("git commit"))).failed("Interrupted", { is_interrupt: true });
  expect((await actions()).map(({ state }) => state)).toEqual(["failed", "succeeded", "unknown"]);
  expect((await trust()).reduce((sum, { n }) => sum + n, 0)).toBe(2);
});

test("no secret is stored, shown, logged or sent to the supervisor", async () => {
  const deploy = await approved(bash('TOKEN=hunter2 curl -H "Authorization: Bearer hunter2" localhost'));
  await deploy.failed("refused: --password hunter2");
  await oski.idle();

  const stored = await oski.teamSql("SELECT * FROM actions");
  const everything = JSON.stringify([
    stored,
    await auditRows(oski),
    oski.slack.calls,
    oski.model.requests,
    oski.output,
  ]);
  expect(everything).toContain("TOKEN=[secret] curl");
  expect(everything).not.toContain("hunter2");
});

test("a call that is too long for the gate is denied, even in a granted category", async () => {
  await bash("git commit").before(0);
  await oski.api("POST", "/trust/grant", { category: "bash git commit", caller: agent.name });
  expect((await bash("git commit").before(0)).permissionDecision).toBe("allow");
  expect((await bash(`git commit -m ${"a".repeat(100_000)}`).before()).permissionDecision).toBe("deny");
  expect(
    (await call("Write", { file_path: "a", content: "a".repeat(100_000) }).before()).permissionDecision,
  ).toBe("deny");
});

test("an outcome is recorded when the event carries a large file", async () => {
  const edit = await approved(call("Edit", { file_path: "/shop/a.json", old_string: "a", new_string: "b" }));
  await edit.succeeded({ originalFile: "a".repeat(3_000_000) });
  expect(await actions()).toMatchObject([{ state: "succeeded" }]);
  const huge = call("mcp__db__query", { sql: "drop ".repeat(600_000) });
  expect((await huge.before()).permissionDecision).toBe("deny");
});

test("a malformed event and a missing key are refused", async () => {
  expect((await agent.api("POST", "/hooks/claude-code", { hook_event_name: "Stop" })).status).toBe(400);
  expect((await oski.api("POST", "/hooks/claude-code", {}, null)).status).toBe(401);
});

test("an action whose request was cut off stops asking soon after the hook's time", async () => {
  const cutOff = bash("git push")
    .before()
    .catch(() => {});
  const { actionId } = await held();
  await oski.kill();
  await cutOff;
  await oski.restart();
  await oski.advanceClock(71_000);
  await until(async () => (await actions("?state=expired"))[0]?.actionId === actionId);
});

test("an edited call that was approved after its request was cut off is ended by upkeep", async () => {
  const cutOff = bash("git push origin main")
    .before(600)
    .catch(() => {});
  const { actionId } = await held();
  await oski.kill();
  await cutOff;
  await oski.restart();
  await oski.api("POST", `/actions/${actionId}/edit`, {
    version: 1,
    input: { action: "git push origin fix" },
  });
  expect((await decide(oski, actionId)).body.state).toBe("released");
  await oski.advanceClock(25 * 3_600_000);
  await oski.cron();
  await until(async () => (await actions("?state=cancelled"))[0]?.actionId === actionId);
});
