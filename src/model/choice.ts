import type { Settings } from "../core/settings.ts";
import { FREE, findPrice, type Price } from "./prices.ts";

/** One model on one server. */
export interface ModelChoice {
  provider: "anthropic" | "openai";
  id: string;
  baseUrl: string | undefined;
  apiKey: string | undefined;
  /** Undefined if unknown, which costs the dearest rates. */
  price: Price | undefined;
  /** Whether to start with OpenAI's name for the output limit, which other servers may ignore. */
  hasCompletionLimit?: boolean;
}

export type Tier = "DEFAULT" | "REASONING";

const OPENAI_URL = "https://api.openai.com/v1";

function providerOf(settings: Settings): ModelChoice["provider"] {
  const hasOnlyOpenAi = !settings.ANTHROPIC_API_KEY && (settings.OPENAI_API_KEY || settings.OPENAI_BASE_URL);
  return settings.OSKI_MODEL_PROVIDER ?? (hasOnlyOpenAi ? "openai" : "anthropic");
}

/** What the agent lacks. OpenAI has no default model, so a key that is meant for the supervisor runs no task. */
export function missingModelSetting(settings: Settings): string | undefined {
  if (providerOf(settings) === "anthropic")
    return settings.ANTHROPIC_API_KEY ? undefined : "ANTHROPIC_API_KEY";
  if (!settings.OPENAI_MODEL_DEFAULT) return "OPENAI_MODEL_DEFAULT";
  return settings.OPENAI_API_KEY || settings.OPENAI_BASE_URL ? undefined : "OPENAI_API_KEY";
}

function onAnthropic(settings: Settings, id: string): ModelChoice {
  const { ANTHROPIC_BASE_URL: baseUrl, ANTHROPIC_API_KEY: apiKey } = settings;
  return { provider: "anthropic", id, baseUrl, apiKey, price: findPrice(id, settings.OSKI_MODEL_PRICES) };
}

function onOpenAi(settings: Settings, id: string): ModelChoice {
  const { OPENAI_BASE_URL: baseUrl = OPENAI_URL, OPENAI_API_KEY: apiKey } = settings;
  const price = findPrice(id, settings.OSKI_MODEL_PRICES) ?? (apiKey ? undefined : FREE);
  return { provider: "openai", id, baseUrl, apiKey, price, hasCompletionLimit: baseUrl === OPENAI_URL };
}

export function chooseAgentModel(settings: Settings, tier: Tier): ModelChoice {
  return providerOf(settings) === "anthropic"
    ? onAnthropic(settings, settings[`ANTHROPIC_MODEL_${tier}`])
    : onOpenAi(settings, settings[`OPENAI_MODEL_${tier}`] ?? settings.OPENAI_MODEL_DEFAULT ?? "");
}

export interface SupervisorChoice extends ModelChoice {
  name: NonNullable<Settings["AGENT_OS_SUPERVISOR"]>;
  maxOutputTokens: number;
}

/** The supervisor goes where the agent does, unless it is told otherwise. */
export function chooseSupervisor(settings: Settings): SupervisorChoice {
  const isAgentOnOpenAi = providerOf(settings) === "openai" && !missingModelSetting(settings);
  const byKeys = settings.ANTHROPIC_API_KEY ? "anthropic" : settings.OPENAI_API_KEY ? "openai" : "ollama";
  const name = settings.AGENT_OS_SUPERVISOR ?? (isAgentOnOpenAi ? "openai" : byKeys);
  const { AGENT_OS_MODEL: given, OSKI_MODEL_PRICES: prices } = settings;
  // The answer is one small object, but an agent's model thinks first, and that counts against the limit too.
  const roomy = { name, maxOutputTokens: 4096 };
  const small = { name, maxOutputTokens: 1024 };
  if (name === "anthropic")
    return { ...roomy, ...onAnthropic(settings, given ?? settings.ANTHROPIC_MODEL_DEFAULT) };
  if (name === "openai") {
    const id = given ?? settings.OPENAI_MODEL_DEFAULT ?? "gpt-4o-mini";
    if (isAgentOnOpenAi) return { ...roomy, ...onOpenAi(settings, id) };
    return { ...small, ...onOpenAi(settings, id), price: findPrice(id, prices), hasCompletionLimit: true };
  }
  const id = given ?? "llama3.2";
  const [baseUrl, apiKey] =
    name === "ollama" ? [settings.OLLAMA_URL] : [settings.AGENT_OS_BASE_URL, settings.AGENT_OS_API_KEY];
  const price = apiKey ? findPrice(id, prices) : (prices[id] ?? FREE);
  return { ...small, provider: "openai", id, baseUrl, apiKey, price };
}
