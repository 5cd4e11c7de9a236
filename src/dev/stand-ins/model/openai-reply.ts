import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { CompletionUsage } from "openai/resources/completions";
import { sendJson } from "../server.ts";
import type { ChatBody } from "./openai-request.ts";
import { BYTES_PER_TOKEN, countTokens, fitBytes, type Reply, textPieces } from "./script.ts";

/** How a compatible server differs from OpenAI's own. */
export interface ServerHabits {
  omitsUsage?: boolean;
  /** The id of every call, which may be empty. Their index is then always 0, and they finish with `stop`. */
  callId?: string;
  /** Sends `reasoning_content`, and refuses calls that come back without it. */
  reasons?: boolean;
  /** The kinds of a message's parts that it refuses. */
  refusesParts?: ("image_url" | "file")[];
  refusesStreamOptions?: boolean;
  listsNoModels?: boolean;
}

const FINISHES: Record<string, string> = { max_tokens: "length", refusal: "content_filter" };

/** Sends one scripted reply, whole or as a stream, within the output limit. It counts the output into `usage`. */
export async function sendChatReply(
  response: ServerResponse,
  body: ChatBody,
  reply: Reply,
  { usage, habits }: { usage: CompletionUsage; habits: ServerHabits },
): Promise<void> {
  const limit = body.max_completion_tokens ?? body.max_tokens ?? 128_000;
  const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model: body.model };
  let bytes = 0;
  let isCut = false;
  function spend(text: string): string {
    const kept = isCut ? "" : fitBytes(text, limit * BYTES_PER_TOKEN - bytes);
    isCut ||= kept.length < text.length;
    bytes += Buffer.byteLength(kept);
    usage.completion_tokens = Math.min(limit, Math.max(1, countTokens(bytes), reply.outputTokens ?? 0));
    usage.total_tokens = usage.prompt_tokens + usage.completion_tokens;
    return kept;
  }
  function emit(fields: object): void {
    if (body.stream)
      response.write(`data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...fields })}\n\n`);
  }
  const emitDelta = (delta: object, finish_reason: string | null = null): void =>
    emit({ choices: [{ index: 0, delta, finish_reason }] });

  if (reply.breaksWith && (!body.stream || reply.text === undefined)) return void response.destroy();
  if (body.stream) response.writeHead(200, { "content-type": "text/event-stream" });
  emitDelta({ role: "assistant", content: "" });
  const thought = spend(reply.thinking || "");
  const reasoning_content = habits.reasons ? thought : undefined;
  if (habits.reasons) for (const piece of halves(thought)) emitDelta({ reasoning_content: piece });
  let content = "";
  for await (const piece of textPieces(reply)) {
    const kept = spend(piece);
    content += kept;
    emitDelta({ content: kept });
    if (isCut || response.destroyed) break;
  }
  if (reply.breaksWith === "drop") return void response.socket?.end();
  if (reply.breaksWith) return void response.end(`data: {"error":{"message":"The server had an error"}}\n\n`);

  const isSloppy = habits.callId !== undefined;
  const tool_calls = (body.tool_choice === "none" ? [] : (reply.calls ?? [])).map(
    ({ name, input }, place) => {
      const index = isSloppy ? 0 : place;
      const call = { id: habits.callId ?? `call_${randomUUID().slice(0, 23)}`, type: "function" };
      // A string plays a model that writes its own, broken JSON.
      const json = spend(typeof input === "string" ? input : JSON.stringify(input));
      emitDelta({ tool_calls: [{ index, ...call, function: { name, arguments: isSloppy ? json : "" } }] });
      if (!isSloppy)
        for (const piece of halves(json))
          emitDelta({ tool_calls: [{ index, function: { arguments: piece } }] });
      return { ...call, function: { name, arguments: json } };
    },
  );
  const usual = tool_calls.length > 0 && !isSloppy ? "tool_calls" : "stop";
  const finish_reason = isCut ? "length" : (FINISHES[reply.stopReason ?? ""] ?? usual);
  const reported = habits.omitsUsage ? undefined : usage;
  if (!body.stream) {
    const message = {
      role: "assistant",
      content,
      reasoning_content,
      ...(tool_calls.length > 0 && { tool_calls }),
    };
    const choices = [{ index: 0, message, finish_reason }];
    return sendJson(response, 200, { ...head, object: "chat.completion", choices, usage: reported });
  }
  emitDelta({}, finish_reason);
  if (reported && body.stream_options?.include_usage) emit({ choices: [], usage });
  response.end("data: [DONE]\n\n");
}

function halves(text: string): string[] {
  return [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
}
