import Anthropic from "@anthropic-ai/sdk";
import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod";
import type { z } from "zod";
import { perTeam, type TeamContext } from "../runtime/context.ts";
import { callAnthropic, textOf } from "./anthropic.ts";
import type { Charge } from "./ledger.ts";
import type { Metered } from "./metered.ts";

/** The answer is one small object, but the model thinks first, and that counts against the limit too. */
const MAX_OUTPUT_TOKENS = 4096;

export interface Question {
  system: string;
  user: string;
  schema: z.ZodType;
  signal: AbortSignal;
}

/** Only a reply that is `whole` may be read as an answer. */
export interface Said {
  text: string;
  ending: "whole" | "cut_off" | "refused" | "invalid";
}

const ENDINGS: Partial<Record<Anthropic.StopReason, Said["ending"]>> = {
  end_turn: "whole",
  stop_sequence: "whole",
  max_tokens: "cut_off",
  model_context_window_exceeded: "cut_off",
  refusal: "refused",
};

/** Older models, and some gateways, refuse an effort or a format. The prompt asks for the same JSON. */
const refusesOutputConfig = perTeam(() => new Set<string>());

/** Asks for every field, since a model that may leave one out often does. */
function formatOf(answer: z.ZodType): Anthropic.JSONOutputFormat {
  const { type, schema } = zodOutputFormat(answer);
  return { type, schema: { ...schema, required: Object.keys(schema.properties ?? {}) } };
}

export async function askAnthropic(
  team: TeamContext,
  charge: Charge,
  model: string,
  { system, user, schema, signal }: Question,
): Promise<Metered<Said>> {
  const messages = [{ role: "user" as const, content: user }];
  async function ask(output_config?: Anthropic.OutputConfig): Promise<Metered<Said>> {
    const request = { model, max_tokens: MAX_OUTPUT_TOKENS, system, messages, output_config };
    const asked = await callAnthropic(team, charge, request, { signal });
    if (!("reply" in asked)) return asked;
    const { content, stop_reason } = asked.reply;
    return { reply: { text: textOf(content), ending: ENDINGS[stop_reason ?? "end_turn"] ?? "invalid" } };
  }
  if (refusesOutputConfig(team).has(model)) return ask();
  try {
    return await ask({ effort: "low", format: formatOf(schema) });
  } catch (error) {
    if (!(error instanceof Anthropic.BadRequestError)) throw error;
    // A refused call is free, and only a plain call that works shows what the refusal was about.
    const asked = await ask();
    if ("reply" in asked) refusesOutputConfig(team).add(model);
    return asked;
  }
}
