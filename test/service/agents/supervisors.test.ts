import { expect, onTestFinished, test } from "vitest";
import { httpError, startOpenAi, startOski, verdict } from "../../support/index.ts";
import { runTask } from "../conversation.ts";
import { newAgent } from "./agent.ts";

const KEY = "stand-in-key";
const NO_ANTHROPIC = { ANTHROPIC_API_KEY: undefined };

/** Every backend's address is a stand-in's, whichever is chosen. */
async function start(settingsFor, apiKey?: string) {
  const openAi = await startOpenAi({ apiKey });
  onTestFinished(() => openAi.stop());
  const addresses = { OPENAI_BASE_URL: openAi.baseUrl, OLLAMA_URL: openAi.url };
  const oski = await startOski({ settings: { ...addresses, ...settingsFor(openAi) } });
  const spentUsd = async () => (await oski.api("GET", "/status")).body.budget.spentUsd;
  return { oski, openAi, spentUsd, agent: await newAgent(oski) };
}

test("anthropic comes first among the keys, and gets one small call without tools", async () => {
  const { oski, openAi, agent, spentUsd } = await start(() => ({ OPENAI_API_KEY: KEY }));
  expect((await agent.submit()).score).toBe(0.95);
  expect(oski.model.requests).toMatchObject([{ isOneShot: true, body: { model: "claude-haiku-5-5" } }]);
  expect(await spentUsd()).toBeCloseTo(oski.model.billedUsd, 8);
  expect((await runTask(oski, "hello")).reply).toBe("Done.");
  expect(openAi.requests).toEqual([]);
});

test("openai comes next, is charged for, and is not asked twice after an error", async () => {
  const { oski, openAi, agent, spentUsd } = await start(
    ({ url }) => ({ ...NO_ANTHROPIC, OPENAI_API_KEY: KEY, OPENAI_BASE_URL: url }),
    KEY,
  );
  expect((await agent.submit()).score).toBe(0.95);
  expect(openAi.requests[0].body).toMatchObject({ model: "gpt-4o-mini", max_completion_tokens: 1024 });
  const spent = await spentUsd();
  expect(spent).toBeGreaterThan(0);

  // The key alone does not make it the agent's model.
  expect((await runTask(oski, "hello")).reply).toContain("OPENAI_MODEL_DEFAULT is not set");
  openAi.oneShot = () => httpError(500);
  expect(await agent.submit()).toMatchObject({ verdict: "escalate", rule: "no_opinion" });
  expect([openAi.requests.length, await spentUsd()]).toEqual([2, spent]);
});

test("ollama serves without keys, needs no budget, and may think aloud", async () => {
  const { openAi, agent, spentUsd } = await start(() => ({ ...NO_ANTHROPIC, OSKI_DAILY_USD_CAP: "0" }));
  openAi.oneShot = () => `<think>\nIt is {routine}.\n</think>\n\`\`\`json\n${verdict().text}\n\`\`\``;
  expect((await agent.submit()).score).toBe(0.95);
  expect([openAi.requests[0].body.model, await spentUsd()]).toEqual(["llama3.2", 0]);
});

test("generic is chosen by name, and gets its own key and model", async () => {
  const { oski, openAi, agent, spentUsd } = await start(
    ({ baseUrl }) => ({
      AGENT_OS_SUPERVISOR: "generic",
      AGENT_OS_BASE_URL: `${baseUrl}/`,
      AGENT_OS_MODEL: "house-model",
      AGENT_OS_API_KEY: KEY,
    }),
    KEY,
  );
  openAi.models.set("house-model", openAi.models.get("gpt-4o-mini"));
  expect((await agent.submit()).score).toBe(0.95);
  expect(openAi.requests).toMatchObject([{ apiKey: KEY, body: { model: "house-model", max_tokens: 1024 } }]);
  expect(oski.model.requests).toEqual([]);
  expect(await spentUsd()).toBeGreaterThan(0);
});

test("one key gets a quarter of the cap, and the others go on", async () => {
  const { oski, agent, spentUsd } = await start(() => ({ OSKI_DAILY_USD_CAP: "0.02" }));
  oski.model.oneShot = () => ({ ...verdict(), outputTokens: 1000 });
  const actions = await Promise.all(Array.from({ length: 15 }, () => agent.submit()));

  const unjudged = actions.filter(({ rule }) => rule === "no_opinion");
  expect(unjudged[0]).toMatchObject({ verdict: "escalate", why: expect.stringContaining("budget") });
  expect(await spentUsd()).toBeLessThanOrEqual(0.005);
  expect(await spentUsd()).toBeGreaterThan(0.002);
  expect((await (await newAgent(oski)).submit()).score).toBe(0.95);
});
