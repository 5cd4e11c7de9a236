import { hash } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { CompletionUsage } from "openai/resources/completions";
import { bearerToken, type Exchange, type Listening, listen, sendJson } from "../server.ts";
import type { ModelRequest } from "./anthropic.ts";
import { type ServerHabits, sendChatReply } from "./openai-reply.ts";
import { type ChatBody, parseChat, textOf } from "./openai-request.ts";
import { ApiError, refuse } from "./request.ts";
import { countTokens, type Reply, retryHeaders, runScript, type Script, verdict } from "./script.ts";

/** USD per million tokens, apart from Oski's own prices. */
interface ChatModel {
  input: number;
  output: number;
  cacheRead: number;
  contextTokens: number;
  /** It refuses `max_tokens`, and tools unless its reasoning is turned off. */
  reasons?: boolean;
  imageTokens?: number;
}

const MODELS: [string, ChatModel][] = [
  ["gpt-4o-mini", { input: 0.15, output: 0.6, cacheRead: 0.075, contextTokens: 128_000, imageTokens: 8500 }],
  ["gpt-6-luna", { input: 0.1, output: 0.5, cacheRead: 0.01, contextTokens: 272_000, reasons: true }],
  ["gpt-6.1-sol", { input: 2, output: 10, cacheRead: 0.2, contextTokens: 272_000, reasons: true }],
];
const LOCAL_MODEL: ChatModel = { input: 0, output: 0, cacheRead: 0, contextTokens: 128_000 };
const MIN_CACHED_TOKENS = 1024;

/** The fields that scripts read are the same for both services. */
export interface ChatRequest
  extends Pick<ModelRequest, "text" | "system" | "turn" | "toolResults" | "isOneShot" | "costUsd"> {
  body: ChatBody;
  apiKey: string | undefined;
  usage?: CompletionUsage;
}

export type OpenAiStandIn = OpenAiApi & Listening & { baseUrl: string };

/** A scripted stand-in for chat completions. Without `apiKey` it takes any key and any model, as a local server may. */
export async function startOpenAi({ apiKey }: { apiKey?: string } = {}): Promise<OpenAiStandIn> {
  const api = new OpenAiApi(apiKey);
  const server = await listen((exchange) => api.handle(exchange));
  return Object.assign(api, server, { baseUrl: `${server.url}/v1` });
}

function sendError(response: ServerResponse, error: NonNullable<Reply["httpError"]>): void {
  const { status, message = "Error", code = null, retryAfterSeconds } = error;
  const body = { error: { message, type: "error", param: null, code } };
  sendJson(response, status, body, retryHeaders(retryAfterSeconds));
}

class OpenAiApi {
  /** Answers requests that have tools. */
  script: Script<ChatRequest> = () => "Done.";
  /** Answers requests that have none. */
  oneShot: Script<ChatRequest> = () => verdict();
  habits: ServerHabits = {};
  readonly apiKey: string | undefined;
  readonly models = new Map(MODELS);
  readonly requests: ChatRequest[] = [];
  readonly refusals: string[] = [];
  readonly scriptErrors: unknown[] = [];
  billedUsd = 0;
  readonly #cached = new Set<string>();

  constructor(apiKey: string | undefined) {
    this.apiKey = apiKey;
  }

  async handle(exchange: Exchange): Promise<void> {
    const { method, url, headers, response } = exchange;
    try {
      if (this.apiKey && bearerToken(headers) !== this.apiKey)
        throw new ApiError(401, "Incorrect API key provided");
      const route = `${method} ${url.pathname}`;
      if (route === "POST /v1/chat/completions") return await this.#answer(exchange);
      if (route !== "GET /v1/models" || this.habits.listsNoModels) throw new ApiError(404, "Not found");
      const data = [...this.models.keys()].map((id) => ({ id, object: "model" }));
      sendJson(response, 200, { object: "list", data });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.refusals.push(error.message);
      sendError(response, error);
    }
  }

  #check(body: ChatBody): ChatModel {
    const { reasons, refusesParts = [], refusesStreamOptions } = this.habits;
    const model = this.models.get(body.model) ?? (this.apiKey ? undefined : LOCAL_MODEL);
    if (!model) throw new ApiError(404, `The model \`${body.model}\` does not exist.`);
    if (model.reasons && body.max_tokens)
      refuse("'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.");
    if (model.reasons && body.tools && body.reasoning_effort !== "none")
      refuse("Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'.");
    if (refusesStreamOptions && body.stream_options) refuse("Extra inputs are not permitted: stream_options");
    for (const message of body.messages) {
      if (message.role === "user" && Array.isArray(message.content))
        if (message.content.some(({ type }) => type !== "text" && refusesParts.includes(type)))
          refuse("invalid message format");
      if (message.role !== "assistant" || !message.tool_calls) continue;
      const hasReasoning = message.reasoning_content !== undefined;
      if (reasons && !hasReasoning) refuse("The `reasoning_content` must be passed back to the API.");
      if (!reasons && hasReasoning) refuse("property 'reasoning_content' is unsupported");
    }
    return model;
  }

  /** The longest prefix of whole messages that was sent before is read from the cache, in steps of 128 tokens. */
  #countPrompt(body: ChatBody, { imageTokens = 1000 }: ChatModel): CompletionUsage {
    let [digest, tokens, cached] = [body.model, 0, 0];
    for (const piece of [body.tools ?? [], ...body.messages]) {
      const json = JSON.stringify(piece);
      const texts = json.split(/;base64,[\w+/=]+/);
      tokens += countTokens(Buffer.byteLength(texts.join(""))) + (texts.length - 1) * imageTokens;
      digest = hash("sha256", digest + json);
      if (this.#cached.has(digest) && tokens >= MIN_CACHED_TOKENS) cached = tokens - (tokens % 128);
      this.#cached.add(digest);
    }
    const prompt_tokens_details = { cached_tokens: cached };
    return { prompt_tokens: tokens, completion_tokens: 0, total_tokens: tokens, prompt_tokens_details };
  }

  async #answer({ body: json, headers, response }: Exchange): Promise<void> {
    const body = parseChat(json);
    const model = this.#check(body);
    const usage = this.#countPrompt(body, model);
    if (usage.prompt_tokens > model.contextTokens)
      refuse(`This model's maximum context length is ${model.contextTokens} tokens.`);
    const request = describeRequest(body, bearerToken(headers));
    this.requests.push(request);
    const reply = await runScript(request.isOneShot ? this.oneShot : this.script, request, this.scriptErrors);
    if (reply.httpError) return sendError(response, reply.httpError);

    request.usage = usage;
    await sendChatReply(response, body, reply, { usage, habits: this.habits });
    const cached = usage.prompt_tokens_details?.cached_tokens ?? 0;
    const input = (usage.prompt_tokens - cached) * model.input + cached * model.cacheRead;
    request.costUsd = (input + usage.completion_tokens * model.output) / 1e6;
    this.billedUsd += request.costUsd;
  }
}

function describeRequest(body: ChatBody, apiKey: string | undefined): ChatRequest {
  const { messages } = body;
  const firstText = (role: string): string =>
    messages.filter((each) => each.role === role).map(textOf)[0] ?? "";
  const replies = messages.filter((message) => message.role === "assistant");
  const calls = replies.at(-1)?.tool_calls ?? [];
  const results = messages.filter((message) => message.role === "tool");
  return {
    body,
    apiKey,
    text: firstText("user"),
    system: firstText("system"),
    turn: replies.length + 1,
    toolResults: results.slice(results.length - calls.length).map((result) => ({
      name: calls.find(({ id }) => id === result.tool_call_id)?.function.name ?? "",
      text: textOf(result).replace(/^Error: /, ""),
      isError: textOf(result).startsWith("Error: "),
    })),
    isOneShot: !body.tools,
    costUsd: 0,
  };
}
