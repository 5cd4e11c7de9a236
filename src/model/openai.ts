import OpenAI from "openai";
import { SECOND_MS } from "../core/time.ts";
import type { ModelChoice } from "./choice.ts";
import { type HttpRefusal, ModelError } from "./failure.ts";
import type { Model, ModelRequest } from "./model.ts";
import { isLasting, nextQuirk, type Quirk } from "./openai-quirks.ts";
import { type Chunk, ReplyReader } from "./openai-reply.ts";
import { toChatRequest } from "./openai-request.ts";

const CREDIT_FIX = "Add credit to the account at the model's service, or raise its spending limit.";
const FIXES: Record<number, string> = {
  402: CREDIT_FIX,
  403: "Check that OPENAI_API_KEY may use this model, and that the service serves the region where this team's object was made (OSKI_LOCATION_HINT, for new teams).",
  404: "Check OPENAI_BASE_URL, and that its server has the models in OPENAI_MODEL_DEFAULT and OPENAI_MODEL_REASONING.",
};
const ENDPOINT = "/chat/completions";
const MAX_DETAIL_CHARACTERS = 500;

/** Adds `/v1` unless the path names a version already, or is the whole address of the endpoint. */
function versioned(baseUrl: string): string {
  const base = baseUrl.replace(/\/+$/, "");
  if (base.endsWith(ENDPOINT)) return base.slice(0, -ENDPOINT.length);
  return /\/v\d/.test(new URL(base).pathname) ? base : `${base}/v1`;
}

function refusalIn(error: unknown): HttpRefusal | undefined {
  if (!(error instanceof OpenAI.APIError) || error.status === undefined) return undefined;
  const { status, headers, code } = error;
  const detail = error.message.replace(/^\d+ /, "").slice(0, MAX_DETAIL_CHARACTERS);
  // An empty account is a 429 too, and no wait ends it.
  const fix = code === "insufficient_quota" ? CREDIT_FIX : FIXES[status];
  return { status, headers, detail, keyName: "OPENAI_API_KEY", fix };
}

/** Any server that speaks OpenAI's chat completions. */
export function openAiModel({
  id: model,
  baseUrl = "",
  apiKey,
  hasCompletionLimit = false,
}: ModelChoice): Model {
  const client = new OpenAI({
    baseURL: versioned(baseUrl),
    apiKey: apiKey ?? "none",
    maxRetries: 0,
    timeout: 120 * SECOND_MS,
  });
  const server = `openai:${new URL(baseUrl).host}`;
  const learned = new Set<Quirk>();

  async function ask(request: ModelRequest, quirks: Set<Quirk>): ReturnType<Model["send"]> {
    const reader = new ReplyReader(request.onText);
    try {
      const body = toChatRequest(request, { model, server, hasCompletionLimit, quirks });
      const answer = await client.chat.completions.create(body, { signal: request.signal });
      for await (const chunk of Symbol.asyncIterator in answer ? answer : [answer])
        reader.add(chunk as Chunk);
      const reply = reader.finish(server, request.messages);
      for (const quirk of quirks) if (isLasting(quirk)) learned.add(quirk);
      return { reply, usage: reader.usage };
    } catch (error) {
      const refusal = refusalIn(error);
      const quirk = refusal && nextQuirk(refusal, request, quirks);
      if (quirk) return ask(request, quirks.add(quirk));
      throw new ModelError(error, refusal, reader.usage);
    }
  }

  return {
    send: (request) => ask(request, new Set(learned)),
    // An image or a page is at most 12,000 tokens whatever its size, but on gpt-4o-mini up to 48,169.
    maxMediaTokens: ({ maxTokens }) => Math.max(maxTokens, 8000) * (model.includes("4o-mini") ? 7 : 2),
    async exists() {
      try {
        const { data } = await client.models.list({ timeout: 10 * SECOND_MS });
        // Ollama adds a tag to a name, and Gemini a prefix.
        const names = [model, `${model}:latest`, `models/${model}`];
        return data.length > 0 ? data.some(({ id }) => names.includes(id)) : undefined;
      } catch (error) {
        const refusal = refusalIn(error);
        if (refusal && [400, 404, 405, 501].includes(refusal.status)) return undefined;
        throw new ModelError(error, refusal);
      }
    },
  };
}
