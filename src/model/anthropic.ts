import Anthropic from "@anthropic-ai/sdk";
import { messageOf, Refusal } from "../core/refusal.ts";
import { SECOND_MS } from "../core/time.ts";
import { log, perTeam, type TeamContext } from "../runtime/context.ts";
import type { Charge } from "./ledger.ts";
import { type Metered, maxTokensOf, meter } from "./metered.ts";
import type { Usage } from "./prices.ts";

export type ModelRequest = Omit<Anthropic.MessageCreateParamsNonStreaming, "stream">;

export interface CallOptions {
  signal: AbortSignal;
  /** For a request with images or documents, whose bytes say little about their tokens. */
  maxPromptTokens?: number;
  /** With it the reply is streamed, and it hears each piece of text. */
  onText?(text: string): void;
}

/** The service calls its count an estimate. */
const COUNT_MARGIN = 1.1;

/** Retries are the queue's job: the SDK's would sleep on the team's turn, and each would go unreserved. */
export const anthropicOf = perTeam(({ settings }) => {
  if (!settings.ANTHROPIC_API_KEY) {
    throw new Refusal("misconfigured", "I have no model to ask: ANTHROPIC_API_KEY is not set.");
  }
  return new Anthropic({
    apiKey: settings.ANTHROPIC_API_KEY,
    baseURL: settings.ANTHROPIC_BASE_URL,
    defaultHeaders: { "anthropic-workspace-id": settings.ANTHROPIC_WORKSPACE_ID },
    maxRetries: 0,
    timeout: 120 * SECOND_MS,
    openTelemetry: false,
  });
});

async function countTokens(team: TeamContext, request: ModelRequest): Promise<number | undefined> {
  const { model, system, tools, tool_choice, messages } = request;
  try {
    const count = await anthropicOf(team).messages.countTokens(
      { model, system, tools, tool_choice, messages },
      { timeout: 5 * SECOND_MS },
    );
    return Math.ceil(count.input_tokens * COUNT_MARGIN);
  } catch (error) {
    log(team, "model.count_failed", { error: messageOf(error) });
    return undefined;
  }
}

function usageOf({ usage }: Anthropic.Message): Usage {
  return {
    inputTokens: usage.input_tokens,
    outputTokens: usage.output_tokens,
    cacheReadTokens: usage.cache_read_input_tokens ?? 0,
    cacheWriteTokens: usage.cache_creation_input_tokens ?? 0,
  };
}

export function callAnthropic(
  team: TeamContext,
  charge: Charge,
  request: ModelRequest,
  { signal, maxPromptTokens = maxTokensOf(request), onText }: CallOptions,
): Promise<Metered<Anthropic.Message>> {
  const { messages } = anthropicOf(team);
  signal.throwIfAborted();
  let begun: Usage | undefined;
  const stream = (listener: (text: string) => void): Promise<Anthropic.Message> =>
    messages
      .stream(request, { signal })
      .on("text", listener)
      .once("streamEvent", (event) => {
        if (event.type === "message_start") begun = usageOf(event.message);
      })
      .finalMessage();
  return meter(team, charge, {
    model: request.model,
    maxPromptTokens,
    maxOutputTokens: request.max_tokens,
    countPromptTokens: () => countTokens(team, request),
    wasRefused: (error) => error instanceof Anthropic.APIError && error.status !== undefined,
    usageSoFar: () => begun,
    async send() {
      const reply = await (onText ? stream(onText) : messages.create(request, { signal }));
      return { reply, usage: usageOf(reply) };
    },
  });
}

export function textOf(content: Anthropic.ContentBlock[]): string {
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

export type ModelFailure =
  | { isTransient: true; why: string; retryAfterMs: number; wasFree?: boolean }
  /** `fix` is for the operator, when the fault is in the set-up and would stop every task. */
  | { isTransient: false; why: string; fix?: string };

const FORBIDDEN_FIX =
  "Check that the key may use this model and workspace. If it may, Anthropic does not serve the region where this team's object was made: set ANTHROPIC_BASE_URL to a gateway in a region that it serves, and OSKI_LOCATION_HINT for new teams.";

/** Undefined for an error that did not come from the model's service. */
export function explainModelError(error: unknown): ModelFailure | undefined {
  if (!(error instanceof Anthropic.AnthropicError)) return undefined;
  if (!(error instanceof Anthropic.APIError) || error.status === undefined) {
    return { isTransient: true, why: "the connection to the model broke", retryAfterMs: 0 };
  }
  const { status } = error;
  if (status >= 500 || [408, 409, 429].includes(status)) {
    const retryAfterMs = (Number(error.headers?.get("retry-after")) || 0) * SECOND_MS;
    const why =
      status === 429 ? "the model's rate limit was reached" : "the model's service is overloaded or down";
    return { isTransient: true, why: `${why} (${status})`, retryAfterMs, wasFree: true };
  }
  if (status === 401) {
    const fix = "Store the right one: npx wrangler secret put ANTHROPIC_API_KEY";
    return { isTransient: false, why: "the model's service refused ANTHROPIC_API_KEY (401)", fix };
  }
  const detail: unknown = error.error?.error?.message;
  const why = `the model's service refused the request (${status}${detail ? `: ${detail}` : ""})`;
  if (status === 403) return { isTransient: false, why, fix: FORBIDDEN_FIX };
  // The service has no code for this, but its message names the header.
  if (/anthropic-workspace-id/i.test(String(detail))) {
    const fix = "Set ANTHROPIC_WORKSPACE_ID to the id of the Anthropic workspace that the key should use.";
    return { isTransient: false, why, fix };
  }
  return { isTransient: false, why };
}
