import { expect, test } from "vitest";
import { parseSettings } from "../../../src/core/settings.ts";
import { chooseAgentModel, chooseSupervisor, missingModelSetting } from "../../../src/model/choice.ts";

const ANTHROPIC = { ANTHROPIC_API_KEY: "a" };
const OPENAI = { OPENAI_API_KEY: "o" };
const NAMED = { OPENAI_MODEL_DEFAULT: "gpt-5-mini" };
const OWN = { OPENAI_BASE_URL: "https://models.example.com" };

test.each([
  [{}, "ANTHROPIC_API_KEY", "llama3.2"],
  [{ ...ANTHROPIC, ...OPENAI, ...NAMED }, "claude-sonnet-5-6", "claude-haiku-5-5"],
  [{ ...ANTHROPIC, ...OPENAI, AGENT_OS_SUPERVISOR: "openai" }, "claude-sonnet-5-6", "gpt-4o-mini"],
  [OPENAI, "OPENAI_MODEL_DEFAULT", "gpt-4o-mini"],
  [OWN, "OPENAI_MODEL_DEFAULT", "llama3.2"],
  [{ ...OPENAI, ...NAMED, OPENAI_MODEL_REASONING: "gpt-5" }, "gpt-5", "gpt-5-mini"],
  [{ ...OWN, ...NAMED }, "gpt-5-mini", "gpt-5-mini"],
  [{ ...ANTHROPIC, ...OPENAI, ...NAMED, OSKI_MODEL_PROVIDER: "OpenAI" }, "gpt-5-mini", "gpt-5-mini"],
  [{ ...NAMED, OSKI_MODEL_PROVIDER: "openai" }, "OPENAI_API_KEY", "llama3.2"],
])("with %j the agent has, or lacks, %s, and the supervisor is %s", (env, agent, supervisor) => {
  const settings = parseSettings(env);
  expect(missingModelSetting(settings) ?? chooseAgentModel(settings, "REASONING").id).toBe(agent);
  expect(chooseSupervisor(settings).id).toBe(supervisor);
});

test.each([
  [{ OPENAI_MODEL_DEFAULT: "qwen3" }, 0],
  [{ OPENAI_MODEL_DEFAULT: "qwen3", OSKI_MODEL_PRICES: { qwen3: { input: 1, output: 3 } } }, 3],
  [{ OPENAI_MODEL_DEFAULT: "qwen3", ...OPENAI }, undefined],
  // A gateway may hold the key itself.
  [{ OPENAI_MODEL_DEFAULT: "gpt-5-mini-2025-08-07" }, 2],
])("on a server of one's own, with %j, output costs %s", (env, output) => {
  expect(chooseAgentModel(parseSettings({ ...OWN, ...env }), "DEFAULT").price?.output).toBe(output);
});
