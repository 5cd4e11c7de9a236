import type { Usage } from "@anthropic-ai/sdk/resources/messages";

/** USD per million tokens. Kept apart from Oski's own prices, so that each checks the other. */
export interface ModelFacts {
  input: number;
  output: number;
  cacheRead: number;
  minCachedTokens: number;
  contextTokens: number;
  /** What a prompt of over 100,000 tokens multiplies the price by. */
  longPromptFactor?: number;
  /** The parts of `output_config` that it refuses. */
  lacks?: ("effort" | "format")[];
}

function facts(input: number, output: number, cacheRead: number, minCachedTokens = 512): ModelFacts {
  return { input, output, cacheRead, minCachedTokens, contextTokens: 1_000_000 };
}

/** Where the sources disagree on a price, this is the dearer one. */
export const MODELS: ReadonlyMap<string, ModelFacts> = new Map([
  ["claude-haiku-5-5", { ...facts(0.1, 0.5, 0.01), longPromptFactor: 5 }],
  ["claude-sonnet-5-6", facts(2, 10, 0.2)],
  ["claude-opus-5-6", facts(4, 20, 0.2)],
  ["claude-fable-5-2", facts(8, 40, 0.8)],
  ["claude-fable-5-1", facts(10, 50, 1)],
  ["claude-opus-5-5", facts(4, 20, 0.2)],
  ["claude-opus-5", facts(5, 25, 0.5)],
  ["claude-sonnet-5-5", facts(2, 10, 0.2)],
  ["claude-sonnet-5", facts(2, 10, 0.2, 1024)],
  ["claude-sonnet-4-6", facts(3, 15, 0.3, 1024)],
  ["claude-haiku-4-5", { ...facts(1, 5, 0.1, 4096), contextTokens: 200_000, lacks: ["effort"] }],
]);

export function priceUsd(model: ModelFacts, usage: Usage): number {
  const read = usage.cache_read_input_tokens ?? 0;
  const shortWrite = usage.cache_creation?.ephemeral_5m_input_tokens ?? 0;
  const longWrite = usage.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  const isLong = usage.input_tokens + read + shortWrite + longWrite > 100_000;
  const input =
    (usage.input_tokens + 1.25 * shortWrite + 2 * longWrite) * model.input + read * model.cacheRead;
  return ((input + usage.output_tokens * model.output) * (isLong ? (model.longPromptFactor ?? 1) : 1)) / 1e6;
}
