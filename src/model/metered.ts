import type { TeamContext } from "../runtime/context.ts";
import { type Charge, fit, reserve, settle } from "./ledger.ts";
import { costOf, type Nanos, NO_USAGE, type Price, priceOf, type Usage, worstCaseOf } from "./prices.ts";

export interface MeteredCall<Reply> {
  model: string;
  price?: Price;
  /** Never less than the real count. */
  maxPromptTokens: number;
  maxOutputTokens: number;
  /** A closer bound, asked for only when the rough one does not fit. */
  countPromptTokens?(): Promise<number | undefined>;
  send(): Promise<{ reply: Reply; usage: Usage | undefined }>;
  /** True if the service answered with an error status, which it does not bill. */
  wasRefused(error: unknown): boolean;
  /** After a failure: what a stream had reported before it broke. */
  usageSoFar?(): Usage | undefined;
}

export type Metered<Reply> = { reply: Reply } | { unaffordable: "another_day" | "never"; neededNanos: Nanos };

/** No token is shorter than a byte. The extra covers what the service adds, such as its text on tools. */
export function maxTokensOf(request: unknown): number {
  return Buffer.byteLength(JSON.stringify(request)) + 1000;
}

/** The only way to a model: reserve the worst case, call, settle. Throws what `send` throws. */
export async function meter<Reply>(
  team: TeamContext,
  charge: Charge,
  call: MeteredCall<Reply>,
): Promise<Metered<Reply>> {
  const price = call.price ?? priceOf(call.model, team.settings.OSKI_MODEL_PRICES);
  const worstCase = (promptTokens: number): Nanos => worstCaseOf(promptTokens, call.maxOutputTokens, price);
  const fitOf = (nanos: Nanos) => fit(team, charge.spender, nanos);

  let neededNanos = worstCase(call.maxPromptTokens);
  const roughFit = fitOf(neededNanos);
  if (roughFit !== "now" && roughFit !== fitOf(worstCase(0))) {
    neededNanos = Math.min(
      neededNanos,
      worstCase((await call.countPromptTokens?.()) ?? call.maxPromptTokens),
    );
  }
  const reservation = reserve(team, charge, call.model, neededNanos);
  if (!reservation)
    return { unaffordable: fitOf(neededNanos) === "never" ? "never" : "another_day", neededNanos };

  const settleWith = (usage: Usage | undefined, isOutputKnown = true): void => {
    if (!usage) return settle(team, reservation);
    const confirmed = isOutputKnown ? usage : { ...usage, outputTokens: 0 };
    const nanos = costOf(isOutputKnown ? usage : { ...usage, outputTokens: call.maxOutputTokens }, price);
    settle(team, reservation, { usage: confirmed, nanos, estimatedNanos: nanos - costOf(confirmed, price) });
  };
  const sent = await call.send().catch((error: unknown) => {
    if (call.wasRefused(error)) settleWith(NO_USAGE);
    // A broken stream has told its real input. Its output is unknown, so all of that stays spent, as an estimate.
    else settleWith(call.usageSoFar?.(), false);
    throw error;
  });
  settleWith(sent.usage);
  return { reply: sent.reply };
}
