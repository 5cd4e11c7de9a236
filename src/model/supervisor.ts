import type { z } from "zod";
import { LIMITS } from "../core/limits.ts";
import { messageOf } from "../core/refusal.ts";
import { stringifyMasked } from "../core/secrets.ts";
import { log, type TeamContext } from "../runtime/context.ts";
import { type Charge, heldNanos, RESERVATION_FREED } from "./ledger.ts";
import { type Metered, maxTokensOf, meter } from "./metered.ts";
import { FREE } from "./prices.ts";
import { askAnthropic, type Question, type Said } from "./supervisor-anthropic.ts";
import { type Backend, chooseBackend } from "./supervisor-backend.ts";

/** For an OpenAI-compatible server. */
const MAX_OUTPUT_TOKENS = 1024;
const COMPATIBLE_ENDINGS: Record<string, Said["ending"]> = { length: "cut_off", content_filter: "refused" };

const NO_ANSWER = {
  cut_off: "The supervisor's answer was cut off at its output limit.",
  refused: "The supervisor refused to answer.",
  invalid: "The supervisor's answer was not valid.",
};

/** Adds `/v1` unless the path names a version already. */
function versioned(baseUrl: string): string {
  const base = baseUrl.replace(/\/+$/, "");
  return /\/v\d/.test(new URL(base).pathname) ? base : `${base}/v1`;
}

async function askCompatible(
  team: TeamContext,
  charge: Charge,
  backend: Exclude<Backend, { name: "anthropic" }>,
  { system, user, signal }: Question,
): Promise<Metered<Said>> {
  const { OpenAI } = await import("openai");
  const client = new OpenAI({
    baseURL: versioned(backend.baseUrl),
    apiKey: backend.apiKey ?? "none",
    maxRetries: 0,
  });
  const { model } = backend;
  // A generic server with no key is one of the team's own, unless they gave its model a price.
  const isLocal = backend.name === "ollama" || (backend.name === "generic" && !backend.apiKey);
  const limit = backend.name === "openai" ? "max_completion_tokens" : "max_tokens";
  return meter(team, charge, {
    model,
    price: isLocal ? (team.settings.OSKI_MODEL_PRICES[model] ?? FREE) : undefined,
    maxPromptTokens: maxTokensOf([system, user]),
    maxOutputTokens: MAX_OUTPUT_TOKENS,
    wasRefused: (error) => error instanceof OpenAI.APIError && error.status !== undefined,
    async send() {
      const messages = [
        { role: "system" as const, content: system },
        { role: "user" as const, content: user },
      ];
      const { choices, usage } = await client.chat.completions.create(
        { model, messages, [limit]: MAX_OUTPUT_TOKENS },
        { signal },
      );
      const cacheReadTokens = usage?.prompt_tokens_details?.cached_tokens ?? 0;
      return {
        reply: {
          text: choices[0]?.message.content ?? "",
          ending: COMPATIBLE_ENDINGS[choices[0]?.finish_reason ?? ""] ?? "whole",
        },
        usage: usage && {
          inputTokens: usage.prompt_tokens - cacheReadTokens,
          outputTokens: usage.completion_tokens,
          cacheReadTokens,
          cacheWriteTokens: 0,
        },
      };
    },
  });
}

/** Calls under way hold more than they will cost, so one that does not fit yet waits for them. */
async function askWithinBudget(
  team: TeamContext,
  charge: Charge,
  question: Question,
): Promise<Said | undefined> {
  const backend = chooseBackend(team.settings);
  for (;;) {
    const asked = await (backend.name === "anthropic"
      ? askAnthropic(team, charge, backend.model, question)
      : askCompatible(team, charge, backend, question));
    if ("reply" in asked) return asked.reply;
    const held = heldNanos(team);
    if (asked.unaffordable === "never" || held === 0 || question.signal.aborted) return undefined;
    await team.signals.until(RESERVATION_FREED, () => heldNanos(team) < held, LIMITS.supervisorTimeoutMs);
  }
}

/** Local reasoning models put their thoughts first, and many models fence their JSON. */
function unwrap(text: string): string {
  return text
    .replace(/^\s*<think>.*?<\/think>/s, "")
    .trim()
    .replace(/^```(?:json)?|```$/g, "");
}

/** Both SDKs give an error a status only if there was an answer. Its body stays in the log. */
function describeFailure(error: unknown): string {
  return error instanceof Error && "status" in error && typeof error.status === "number"
    ? `The supervisor answered with HTTP ${error.status}.`
    : "The supervisor could not be reached.";
}

export type Advice<Answer> = { answer: Answer } | { answer: null; why: string };

/** One call without tools. It never throws: whatever goes wrong means "no opinion". */
export async function askSupervisor<Answer>(
  team: TeamContext,
  charge: Charge,
  { system, data, schema }: { system: string; data: unknown; schema: z.ZodType<Answer> },
): Promise<Advice<Answer>> {
  const noOpinion = (why: string, error?: unknown): Advice<Answer> => {
    log(team, "supervisor.no_opinion", {
      task: charge.taskId,
      why,
      error: error ? messageOf(error) : undefined,
    });
    return { answer: null, why };
  };
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), LIMITS.supervisorTimeoutMs);
  let said: Said | undefined;
  try {
    said = await askWithinBudget(team, charge, {
      system,
      user: stringifyMasked(data, team.secrets),
      schema,
      signal: timeout.signal,
    });
  } catch (error) {
    return noOpinion(
      timeout.signal.aborted ? "The supervisor took too long." : describeFailure(error),
      error,
    );
  } finally {
    clearTimeout(timer);
  }
  if (!said) return noOpinion("The supervisor's budget for today is spent.");
  if (said.ending !== "whole") return noOpinion(NO_ANSWER[said.ending]);
  try {
    return { answer: schema.parse(JSON.parse(unwrap(said.text))) };
  } catch {
    return noOpinion(NO_ANSWER.invalid);
  }
}
