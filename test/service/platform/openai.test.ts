import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { openAiSettings } from "../../support/harness.ts";
import {
  callTool,
  callTools,
  gate,
  httpError,
  inTurns,
  say,
  shareOski,
  startOpenAi,
  startOski,
  until,
} from "../../support/index.ts";
import { drawnPdf, PICTURE } from "../../workerd/workspace/pdf-files.ts";
import { newAgent } from "../agents/agent.ts";
import { answerTo, callThenReport, runTask, textsAfter } from "../conversation.ts";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const files = {
  "a.md": "alpha",
  "b.md": "beta",
  "logo.png": Buffer.from(PIXEL, "base64"),
  "scan.pdf": drawnPdf(PICTURE),
};

const reading = (...paths) => callTools(...paths.map((file_path) => ["read_file", { file_path }]));
const modelCheck = async ({ api }) =>
  (await api("GET", "/doctor")).body.checks.find(({ name }) => name === "models");
const partsOf = ({ body }) =>
  body.messages.flatMap(({ content }) => (Array.isArray(content) ? content.map(({ type }) => type) : []));

describe("an OpenAI-compatible server", () => {
  const oski = shareOski({ provider: "openai", files, settings: { OSKI_ENABLE_CODEGEN: "true" } });
  beforeEach(() => {
    oski.model.habits = {};
    oski.model.requests.length = 0;
    oski.model.refusals.length = 0;
  });

  test("a model that refuses a field is refused once for it, and the answer streams into Slack", async () => {
    const held = gate();
    onTestFinished(held.open);
    async function* pieces() {
      yield "So far ";
      yield await held.wait("and the rest.");
    }
    oski.model.script = inTurns(reading("a.md"), () => say(pieces()));
    const asked = await oski.slack.mention("go on");
    await until(() => textsAfter(oski.slack, asked)[0]?.includes("So far"));
    held.open();
    expect(await answerTo(oski.slack, asked)).toContain("So far and the rest.");
    expect(oski.model.refusals).toEqual(
      ["max_tokens", "reasoning_effort"].map((field) => expect.stringContaining(field)),
    );
  });

  test("thoughts that had no opening tag do not stay in Slack", async () => {
    const held = gate();
    onTestFinished(held.open);
    async function* pieces() {
      yield "They want a date.\n";
      yield await held.wait("</think>\n\nOn Friday.");
    }
    oski.model.script = () => say(pieces());
    const asked = await oski.slack.mention("when");
    await until(() => textsAfter(oski.slack, asked)[0]?.includes("They want"));
    held.open();
    await oski.idle();
    expect(textsAfter(oski.slack, asked)).toEqual([expect.stringMatching(/^On Friday\./)]);
  });

  test.each(["", "call_0"])("calls that all have the id %j each get their own result", async (callId) => {
    oski.model.habits = { callId };
    oski.model.script = inTurns(reading("a.md", "b.md"), reading("b.md", "a.md"), "Done.");
    expect((await runTask(oski, "read")).state).toBe("done");
    const { body } = oski.model.requests.at(-1);
    const results = body.messages.filter(({ role }) => role === "tool");
    expect(results.map(({ content }) => content.match(/alpha|beta/)[0])).toEqual([
      "alpha",
      "beta",
      "beta",
      "alpha",
    ]);
    expect(new Set(results.map(({ tool_call_id }) => tool_call_id)).size).toBe(4);
  });

  test("arguments that are not JSON run nothing, and the model is told", async () => {
    oski.model.script = callThenReport("list_files", '{"path": "notes');
    expect((await runTask(oski, "list")).reply).toContain("not one valid JSON object");
    expect(oski.model.refusals).toEqual([]);
  });

  test.each([
    [["file", "image_url"], []],
    [["file"], ["image_url"]],
    [[], ["image_url", "file"]],
  ])("a server that refuses %j is shown %j, and told what it cannot see", async (refusesParts, shown) => {
    oski.model.habits = { refusesParts };
    oski.model.script = inTurns(reading("logo.png", "a.md", "scan.pdf"), "Seen.");
    expect((await runTask(oski, "look")).reply).toBe("Seen.");
    const last = oski.model.requests.at(-1);
    expect(partsOf(last).filter((type) => type !== "text")).toEqual(shown);
    expect(last.toolResults.filter(({ text }) => text.includes("cannot look"))).toHaveLength(
      refusesParts.length,
    );
  });

  test("reasoning goes back with its calls, and is not shown", async () => {
    oski.model.habits = { reasons: true };
    oski.model.script = inTurns(
      { ...reading("a.md"), thinking: "Let me see." },
      say("Done.", { thinking: "So." }),
    );
    expect((await runTask(oski, "read")).reply).toBe("Done.");
    expect(oski.model.requests[1].body.messages[2].reasoning_content).toBe("Let me see.");
    expect(oski.model.refusals).toEqual([]);
  });

  test("an empty account ends the task at once, with its fix", async () => {
    oski.model.script = () => httpError(429, { code: "insufficient_quota" });
    expect(await runTask(oski, "hello")).toMatchObject({
      costUsd: 0,
      reply: expect.stringContaining("Add credit"),
    });
    expect(oski.model.requests).toHaveLength(1);
  });

  test("a retry waits for as long as the server asks", async () => {
    oski.model.script = () => httpError(429, { retryAfterSeconds: 300 });
    const { id } = (await oski.api("POST", "/tasks", { text: "hello" })).body;
    const retryAt = await until(
      async () => (await oski.teamSql("SELECT retry_at FROM tasks WHERE id = ?", id))[0].retry_at,
    );
    expect(retryAt - oski.now()).toBeGreaterThan(240_000);
    await oski.api("POST", `/tasks/${id}/cancel`);
  });

  test("the supervisor and the tool author use it too", async () => {
    expect((await (await newAgent(oski)).submit()).score).toBe(0.95);
    oski.model.oneShot = () => httpError(400, { message: "not today" });
    oski.model.script = callThenReport("generate_tool", {
      name: "count_words",
      spec: "Counts the words of a text.",
    });
    expect((await runTask(oski, "make a tool")).reply).toMatch(/not written.*not today/);
    const alone = oski.model.requests.filter(({ isOneShot }) => isOneShot);
    expect(alone.map(({ body }) => body.model)).toEqual(["gpt-6-luna", "gpt-6.1-sol"]);
  });

  test("the doctor looks the models up, and says when it cannot", async () => {
    expect(await modelCheck(oski)).toMatchObject({
      state: "ok",
      detail: "Oski reaches gpt-6-luna, gpt-6.1-sol.",
    });
    oski.model.models.delete("gpt-6.1-sol");
    expect((await modelCheck(oski)).detail).toContain("no model gpt-6.1-sol (OPENAI_MODEL_REASONING)");
    oski.model.habits = { listsNoModels: true };
    expect(await modelCheck(oski)).toMatchObject({
      state: "warning",
      detail: expect.stringContaining("not list"),
      fix: expect.stringContaining("OPENAI_BASE_URL"),
    });
    expect(oski.model.requests).toEqual([]);
  });

  test.each([{ omitsUsage: true }, { refusesStreamOptions: true }])(
    "with %j a call is charged its reservation",
    async (habits) => {
      oski.model.habits = habits;
      oski.model.script = () => "Done.";
      const { reply, cost } = await runTask(oski, "hello");
      expect([reply, cost.confirmedUsd]).toEqual(["Done.", 0]);
      expect(cost.estimatedUsd).toBeGreaterThan(8192 * 0.5e-6 + oski.model.requests[0].costUsd);
    },
  );
});

test("a sleeping task goes on after each change of provider, and a keyless server is free", async () => {
  const local = await startOpenAi();
  onTestFinished(local.stop);
  local.habits = { reasons: true, callId: "functions.post:0" };
  const oski = await startOski({ files });
  const post = (text) => callTool("slack_post_draft", { channel: "#general", text }, { thinking: text });
  oski.model.script = local.script = inTurns(reading("logo.png"), post("One"), post("Two"), "Both are out.");
  const { id } = await runTask(oski, "announce");
  const task = async () => (await oski.api("GET", `/tasks/${id}`)).body;
  async function approveOn(settings) {
    await oski.restart(settings);
    const [{ actionId }] = (await oski.api("GET", "/actions?state=pending")).body.actions;
    await oski.api("POST", `/actions/${actionId}/decision`, { decision: "approve" });
  }

  const before = (await task()).costUsd;
  const models = { OPENAI_MODEL_DEFAULT: "qwen3", OPENAI_MODEL_REASONING: undefined };
  await approveOn({ ...openAiSettings(local), ...models, OSKI_MODEL_PROVIDER: "openai" });
  await until(async () => local.requests.length > 0 && (await task()).waitingFor === "approval");
  await oski.idle();
  expect(partsOf(local.requests[0])).toContain("image_url");
  expect(JSON.stringify(local.requests[0].body)).not.toContain("signature");
  expect((await task()).costUsd).toBe(before);

  await approveOn({ OSKI_MODEL_PROVIDER: undefined });
  await until(async () => (await task()).reply === "Both are out.");
  expect(oski.slack.postsIn("CGENERAL")).toHaveLength(2);
  expect(oski.model.refusals).toEqual([]);
});
