import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MODELS } from "../../../src/dev/stand-ins/model/prices.ts";
import { fitOf } from "../../../src/model/budget.ts";
import {
  costOf,
  dearestPrice,
  findPrice,
  NO_USAGE,
  toNanos,
  toUsd,
  worstCaseOf,
} from "../../../src/model/prices.ts";
import { forAll } from "../property.ts";

const priceOf = (model, overrides) => findPrice(model, overrides) ?? dearestPrice(overrides);
const usdOf = (model, usage, overrides = {}) =>
  toUsd(costOf({ ...NO_USAGE, ...usage }, priceOf(model, overrides)));

test("each kind of token has its price", () => {
  const usage = { inputTokens: 1000, outputTokens: 1000, cacheReadTokens: 1000, cacheWriteTokens: 1000 };
  expect(usdOf("claude-sonnet-5-6", usage)).toBe(0.0147);
  expect(usdOf("claude-haiku-5-5-20270101", usage)).toBe(0.000735);
  expect(usdOf("claude-haiku-5-5", { inputTokens: 200_000 })).toBe(0.1);
});

test.each([...MODELS])("%s costs what the model stand-in bills", (model, { input, output, cacheRead }) => {
  const kinds = ["inputTokens", "outputTokens", "cacheReadTokens"];
  expect(kinds.map((kind) => usdOf(model, { [kind]: 1000 }))).toEqual(
    [input, output, cacheRead].map((rate) => expect.closeTo(rate / 1000, 9)),
  );
});

test("an unknown model costs the dearest known rate", () => {
  expect(usdOf("constructor", { outputTokens: 1e6 })).toBe(50);
  const dearCache = { gold: { input: 1, output: 1, cacheRead: 7, cacheWrite: 70 } };
  expect(usdOf("mystery", { cacheReadTokens: 1e6, cacheWriteTokens: 1e6 }, dearCache)).toBe(77);
  expect(usdOf("mystery", { outputTokens: 1e6 }, { gold: { input: 1, output: 99 } })).toBe(99);
});

test("no usage within the bounds costs more than was reserved", async () => {
  const tokens = fc.nat(150_000);
  const rate = fc.integer({ min: 0, max: 5000 }).map((cents) => cents / 100);
  const price = fc.oneof(
    fc.constant(priceOf("claude-haiku-5-5", {})),
    fc.record(
      { input: rate, output: rate, cacheRead: rate, cacheWrite: rate },
      { requiredKeys: ["input", "output"] },
    ),
  );
  const usage = fc.record({
    inputTokens: tokens,
    outputTokens: tokens,
    cacheReadTokens: tokens,
    cacheWriteTokens: tokens,
  });
  await forAll(
    fc.record({ price, usage, slack: fc.integer({ min: 1, max: 1000 }) }),
    ({ price, usage, slack }) => {
      const prompt = usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
      expect(costOf(usage, price)).toBeLessThanOrEqual(
        worstCaseOf(prompt + slack, usage.outputTokens, price),
      );
    },
  );
});

test.each([
  [{ kind: "task" }, 0.05, "now"],
  [{ kind: "task" }, 0.06, "another_day"],
  [{ kind: "task" }, 1.91, "never"],
  [{ kind: "supervisor" }, 0.15, "now"],
  [{ kind: "agent", keyName: "ci" }, 0.02, "another_day"],
  [{ kind: "agent", keyName: "ci" }, 0.51, "never"],
])("with $1.85 of $2 spent, %j can have $%d: %s", (spender, usd, fit) => {
  const spend = { capNanos: toNanos(2), teamNanos: toNanos(1.85), keyNanos: toNanos(0.49) };
  expect(fitOf(toNanos(usd), spender, spend)).toBe(fit);
});
