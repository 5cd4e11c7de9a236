import type { z } from "zod";
import type { priceSchema } from "../core/settings.ts";

/** Money is counted in whole billionths of a dollar, so that sums are exact. */
export type Nanos = number;

const NANOS_PER_USD = 1e9;

export function toNanos(usd: number): Nanos {
  return Math.round(usd * NANOS_PER_USD);
}

export function toUsd(nanos: Nanos): number {
  return nanos / NANOS_PER_USD;
}

export function formatUsd(usd: number): string {
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(4).replace(/0{1,2}$/, "")}`;
}

export type Price = z.infer<typeof priceSchema> & { longPrompt?: { overTokens: number; factor: number } };

export const FREE: Price = { input: 0, output: 0 };

const GPT_LONG_PROMPT = { overTokens: 272_000, factor: 2 };

/** Where no official price for a cache read was found, it is left at the usual tenth, which is the dearer. */
const PRICES: Record<string, Price> = {
  "claude-haiku-5-5": { input: 0.1, output: 0.5, longPrompt: { overTokens: 100_000, factor: 5 } },
  "claude-haiku-4-5": { input: 1, output: 5 },
  "claude-sonnet-5-6": { input: 2, output: 10 },
  "claude-sonnet-5-5": { input: 2, output: 10 },
  "claude-sonnet-5": { input: 2, output: 10 },
  "claude-sonnet-4-6": { input: 3, output: 15 },
  "claude-opus-5-6": { input: 4, output: 20, cacheRead: 0.2 },
  "claude-opus-5-5": { input: 4, output: 20, cacheRead: 0.2 },
  "claude-opus-5": { input: 5, output: 25 },
  "claude-fable-5-2": { input: 8, output: 40 },
  "claude-fable-5-1": { input: 10, output: 50 },
  "gpt-4o-mini": { input: 0.15, output: 0.6, cacheRead: 0.075, cacheWrite: 0.15 },
  "gpt-5-mini": { input: 0.25, output: 2 },
  "gpt-5": { input: 1.25, output: 10 },
  "gpt-6-luna": { input: 0.1, output: 0.5, longPrompt: GPT_LONG_PROMPT },
  "gpt-6.1-terra": { input: 1, output: 5, longPrompt: GPT_LONG_PROMPT },
  "gpt-6.1-sol": { input: 2, output: 10, longPrompt: GPT_LONG_PROMPT },
  "gpt-6-astra": { input: 10, output: 50, longPrompt: GPT_LONG_PROMPT },
};

const cacheReadRate = (price: Price): number => price.cacheRead ?? price.input * 0.1;
const cacheWriteRate = (price: Price): number => price.cacheWrite ?? price.input * 1.25;

/** A dated id costs what its family does. */
export function findPrice(model: string, overrides: Record<string, Price>): Price | undefined {
  const prices = new Map(Object.entries({ ...PRICES, ...overrides }));
  return prices.get(model) ?? prices.get(model.replace(/-\d{4}-?\d\d-?\d\d$/, ""));
}

/** An unknown model costs the dearest known rate for each kind of token. */
export function dearestPrice(overrides: Record<string, Price>): Price {
  const dearest = (rateOf: (price: Price) => number): number =>
    Math.max(...[PRICES, overrides].flatMap(Object.values).map(rateOf));
  return {
    input: dearest((price) => price.input),
    output: dearest((price) => price.output),
    cacheRead: dearest(cacheReadRate),
    cacheWrite: dearest(cacheWriteRate),
  };
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };

export function costOf(usage: Usage, price: Price): Nanos {
  const promptTokens = usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
  const factor = price.longPrompt && promptTokens > price.longPrompt.overTokens ? price.longPrompt.factor : 1;
  const micros =
    usage.inputTokens * price.input +
    usage.outputTokens * price.output +
    usage.cacheReadTokens * cacheReadRate(price) +
    usage.cacheWriteTokens * cacheWriteRate(price);
  return Math.round(micros * factor * 1000);
}

/** The most that a call can cost: all of its output, and its whole prompt at the dearest input rate. */
export function worstCaseOf(promptTokens: number, outputTokens: number, price: Price): Nanos {
  const kinds = ["inputTokens", "cacheReadTokens", "cacheWriteTokens"] as const;
  return Math.max(...kinds.map((kind) => costOf({ ...NO_USAGE, outputTokens, [kind]: promptTokens }, price)));
}
