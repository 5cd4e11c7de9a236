import { z } from "zod";
import { bearerToken, type Exchange, type Listening, listen, sendJson } from "../server.ts";
import {
  BYTES_PER_TOKEN,
  countTokens,
  fitBytes,
  retryHeaders,
  runScript,
  type Script,
  textPieces,
  verdict,
} from "./script.ts";

const content = z.union([
  z.string(),
  z.array(z.looseObject({ text: z.string() })).transform((parts) => parts.map(({ text }) => text).join("\n")),
]);

const chatSchema = z.looseObject({
  model: z.string().min(1),
  messages: z
    .array(z.looseObject({ role: z.enum(["system", "developer", "user", "assistant"]), content }))
    .min(1),
  max_tokens: z.int().positive().nullish(),
  max_completion_tokens: z.int().positive().nullish(),
  stream: z.literal(false, "this stand-in does not stream").nullish(),
});

export interface ChatRequest {
  body: z.infer<typeof chatSchema>;
  /** The text of the first user message. */
  text: string;
  turn: number;
  apiKey: string | undefined;
}

export interface OpenAiStandIn extends Listening {
  /** `url` and `/v1`: the SDK's `baseURL`. */
  baseUrl: string;
  script: Script<ChatRequest>;
  requests: ChatRequest[];
  scriptErrors: unknown[];
}

/** Text-only chat completions, as a supervisor uses them. Without `apiKey` it takes any key, like Ollama. */
export async function startOpenAi({ apiKey }: { apiKey?: string } = {}): Promise<OpenAiStandIn> {
  async function handle({ method, url, headers, body: json, response }: Exchange): Promise<void> {
    const fail = (status: number, message = "Error", seconds?: number): void =>
      sendJson(
        response,
        status,
        { error: { message, type: "error", param: null, code: null } },
        retryHeaders(seconds),
      );
    if (method !== "POST" || url.pathname !== "/v1/chat/completions") return fail(404, "Not found");
    if (apiKey && bearerToken(headers) !== apiKey) return fail(401, "Incorrect API key provided");
    const { data: body, error } = chatSchema.safeParse(JSON.parse(json));
    if (!body) return fail(400, z.prettifyError(error));

    const request = {
      body,
      text: body.messages.find(({ role }) => role === "user")?.content ?? "",
      turn: body.messages.filter(({ role }) => role === "assistant").length + 1,
      apiKey: bearerToken(headers),
    };
    standIn.requests.push(request);
    const reply = await runScript(standIn.script, request, standIn.scriptErrors);
    if (reply.httpError)
      return fail(reply.httpError.status, reply.httpError.message, reply.httpError.retryAfterSeconds);
    if (reply.breaksWith) return void response.destroy();

    const whole = (await Array.fromAsync(textPieces(reply))).join("");
    const text = fitBytes(
      whole,
      (body.max_completion_tokens ?? body.max_tokens ?? Infinity) * BYTES_PER_TOKEN,
    );
    const prompt_tokens = countTokens(Buffer.byteLength(JSON.stringify(body.messages)));
    const completion_tokens = countTokens(Buffer.byteLength(text));
    const finish_reason = text !== whole || reply.stopReason === "max_tokens" ? "length" : "stop";
    sendJson(response, 200, {
      id: `chatcmpl-${standIn.requests.length}`,
      object: "chat.completion",
      created: Math.floor(Date.now() / 1000),
      model: body.model,
      choices: [
        {
          index: 0,
          message: { role: "assistant", content: text, refusal: null },
          finish_reason,
          logprobs: null,
        },
      ],
      usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
    });
  }

  const server = await listen(handle);
  const standIn: OpenAiStandIn = {
    ...server,
    baseUrl: `${server.url}/v1`,
    script: () => verdict(),
    requests: [],
    scriptErrors: [],
  };
  return standIn;
}
