import { afterEach, describe, expect, test } from "vitest";
import { say, shareOski, startOski, stopWith, until, verdict, visibleText } from "../../support/index.ts";
import { newAgent } from "../agents/agent.ts";
import { runTask } from "../conversation.ts";

const modelCheck = async ({ api }) =>
  (await api("GET", "/doctor")).body.checks.find(({ name }) => name === "models");

test("a key that is tied to no workspace works once its workspace is named", async () => {
  const oski = await startOski();
  oski.model.workspaceId = "wrkspc_01";
  expect((await runTask(oski, "hello")).reply).toContain("ANTHROPIC_WORKSPACE_ID");
  expect((await modelCheck(oski)).fix).toContain("ANTHROPIC_WORKSPACE_ID");
  await oski.restart({ ANTHROPIC_WORKSPACE_ID: "wrkspc_01" });
  expect((await runTask(oski, "hello")).reply).toBe("Done.");
  expect((await modelCheck(oski)).state).toBe("ok");
});

describe("the model's service", () => {
  const oski = shareOski();
  afterEach(() => {
    oski.model.servesRegion = true;
  });

  test("a 403 is not taken for a bad key", async () => {
    oski.model.servesRegion = false;
    expect((await runTask(oski, "hello")).reply).toMatch(/403: Request not allowed/);
    const [alert] = await until(() => oski.slack.postsIn("COPS").map(visibleText));
    for (const advice of [alert, (await modelCheck(oski)).fix]) {
      expect(advice).toMatch(/region.*OSKI_LOCATION_HINT/);
      expect(advice).not.toMatch(/replace|secret put/);
    }
  });

  test("the supervisor is asked for little thought and a whole verdict, and has room for both", async () => {
    oski.model.oneShot = () => ({ ...verdict(), thinking: "Hmm. ".repeat(1500) });
    expect((await (await newAgent(oski)).submit()).score).toBe(0.95);
    expect(oski.model.requests.at(-1).body.output_config).toMatchObject({
      effort: "low",
      format: { schema: { required: ["verdict", "score", "why", "role", "irreversibility"] } },
    });
  });

  test.each([
    ["max_tokens", "cut off"],
    ["refusal", "refused"],
    ["schema_enforcement_failed", "not valid"],
  ])("a verdict that ends in %s is no opinion, however whole it looks", async (stopReason, why) => {
    oski.model.oneShot = () => stopWith(stopReason, verdict().text);
    expect(await (await newAgent(oski)).submit()).toMatchObject({
      rule: "no_opinion",
      why: expect.stringContaining(why),
    });
  });

  test.each([
    ["~~~js\nlet a", "\n~~~\n\n"],
    ["````md\n```\ninner", "\n````\n\n"],
    ["````md\n```\n````", "\n\n"],
  ])("the note after a cut-off answer stands outside its code: %j", async (text, closing) => {
    oski.model.script = () => stopWith("max_tokens", text);
    expect((await runTask(oski, "code")).reply).toContain(`${text}${closing}The answer was cut off`);
  });

  test("a recovery plan has a format too", async () => {
    const agent = await newAgent(oski);
    oski.model.oneShot = () => verdict();
    const { actionId } = await agent.submit();
    await oski.api("POST", `/actions/${actionId}/decision`, { decision: "approve" });
    oski.model.oneShot = () =>
      say(JSON.stringify({ why: "Busy.", retryWith: "Again", rollback: null, escalate: false }));
    const { body } = await oski.api("POST", `/actions/${actionId}/recover`, { error: "busy" });
    expect(body).toMatchObject({ retryWith: "Again" });
    expect(oski.model.requests.at(-1).body.output_config.format.schema.required).toContain("escalate");
  });
});

test("an older supervisor that refuses an effort still rules, and is refused only once", async () => {
  const oski = await startOski({ settings: { AGENT_OS_MODEL: "claude-haiku-4-5" } });
  const agent = await newAgent(oski);
  expect([(await agent.submit()).score, (await agent.submit()).score]).toEqual([0.95, 0.95]);
  expect(oski.model.refusals).toEqual(["This model does not support the effort parameter."]);
});

test("the doctor says which model has no known price", async () => {
  const oski = await startOski({ settings: { ANTHROPIC_MODEL_REASONING: "claude-next" } });
  oski.model.models.set("claude-next", oski.model.models.get("claude-sonnet-5"));
  expect(await modelCheck(oski)).toMatchObject({
    state: "warning",
    detail: expect.stringContaining("claude-next"),
    fix: expect.stringContaining("OSKI_MODEL_PRICES"),
  });
});
