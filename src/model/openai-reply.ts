import type OpenAI from "openai";
import { newId } from "../core/ids.ts";
import { callsIn, type Message, type Part, type Reply, type ToolCall, toolCall } from "../core/messages.ts";
import { ThoughtFilter, withoutUnopenedThoughts } from "./openai-thoughts.ts";
import type { Usage } from "./prices.ts";

/** Reasoning, in the fields that each server wrote it to and wants it back in. */
export interface Reasoning {
  ofMessage?: { reasoning_content?: string; reasoning?: string; reasoning_details?: unknown[] };
  ofCalls?: unknown[];
}

interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
  extra_content?: unknown;
}

/** A piece of a streamed message, or a whole one. Servers leave out much of what OpenAI's types promise. */
type Delta = Reasoning["ofMessage"] & {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  tool_calls?: CallDelta[] | null;
};

export interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null }[] | null;
  usage?: Partial<OpenAI.CompletionUsage> | null;
}

interface OpenCall {
  index: number | undefined;
  id: string;
  name: string;
  json: string;
  extra?: unknown;
}

const STOPS: Record<string, Reply["stop"]> = {
  length: "output_limit",
  model_length: "context_limit",
  content_filter: "refused",
};

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Undefined also for the zeros that some servers send in place of a count. */
function toUsage(usage: Chunk["usage"]): Usage | undefined {
  const { prompt_tokens: prompt, completion_tokens: completion, prompt_tokens_details: cache } = usage ?? {};
  if (!prompt || prompt < 0 || typeof completion !== "number") return undefined;
  const cacheReadTokens = Math.min(cache?.cached_tokens ?? 0, prompt);
  const cacheWriteTokens = Math.min(cache?.cache_write_tokens ?? 0, prompt - cacheReadTokens);
  // Some servers count reasoning only in the total.
  const outputTokens = Math.max(0, completion, (usage?.total_tokens ?? 0) - prompt);
  const inputTokens = prompt - cacheReadTokens - cacheWriteTokens;
  return { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens };
}

/** Ids must be unique in a conversation, and ids and names fit for any provider that may replay them. */
function toCall({ id, name, json }: OpenCall, usedIds: Set<string>): ToolCall {
  const ownId = /^[\w-]{1,40}$/.test(id) && !usedIds.has(id) ? id : newId("call");
  usedIds.add(ownId);
  const ownName = name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
  return toolCall(ownId, ownName, json.trim() ? (parseJson(json) ?? json) : {});
}

/** Some servers give every call the same index or none. Others repeat the name in each piece of one call. */
function isAnotherCall(open: OpenCall, next: Omit<OpenCall, "index">): boolean {
  if (!open.name) return false;
  if (next.name !== open.name) return true;
  const hasOtherId = next.id !== "" && next.id !== open.id;
  if (hasOtherId && /^\s*(\{|$)/.test(next.json)) return true;
  return (next.id === "" || next.json.trim() !== "") && parseJson(open.json) !== undefined;
}

/** Puts a reply together. The SDK's own helper throws on the ids, indexes and roles that other servers omit. */
export class ReplyReader {
  usage: Usage | undefined;
  readonly #onText: ((text: string) => void) | undefined;
  readonly #calls: OpenCall[] = [];
  readonly #reasoning: NonNullable<Reasoning["ofMessage"]> = {};
  readonly #thoughts = new ThoughtFilter();
  #text = "";
  #refusal = "";
  #finish: string | undefined;

  constructor(onText?: (text: string) => void) {
    this.#onText = onText;
  }

  add({ choices, usage }: Chunk): void {
    this.usage = toUsage(usage) ?? this.usage;
    const { delta, message, finish_reason } = choices?.[0] ?? {};
    this.#finish = finish_reason || (message ? "stop" : this.#finish);
    const piece = delta ?? message ?? {};
    const { content, reasoning_details: details } = piece;
    const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
    this.#addText(this.#thoughts.pass(text));
    this.#refusal += piece.refusal ?? "";
    for (const field of ["reasoning_content", "reasoning"] as const)
      if (typeof piece[field] === "string")
        this.#reasoning[field] = (this.#reasoning[field] ?? "") + piece[field];
    if (details?.length) this.#addDetails(details);
    for (const call of piece.tool_calls ?? []) this.#addCall(call, delta === undefined);
  }

  #addText(text: string): void {
    this.#text += text;
    if (text) this.#onText?.(text);
  }

  /** A block of reasoning streams in pieces under one index, and its signature holds only for the whole. */
  #addDetails(pieces: unknown[]): void {
    this.#reasoning.reasoning_details ??= [];
    const blocks = this.#reasoning.reasoning_details as Record<string, unknown>[];
    for (const piece of pieces as typeof blocks) {
      const last = blocks.at(-1);
      const field = ["text", "summary"].find((name) => typeof last?.[name] === "string");
      if (last && field && last.type === piece.type && last.index === piece.index) {
        const given = Object.fromEntries(Object.entries(piece).filter(([, value]) => value));
        Object.assign(last, given, { [field]: `${last[field]}${piece[field] ?? ""}` });
      } else blocks.push(piece);
    }
  }

  #addCall({ index, id, function: named, extra_content }: CallDelta, isWhole: boolean): void {
    const given = named?.arguments ?? "";
    const json = typeof given === "string" ? given : JSON.stringify(given);
    let call = isWhole ? undefined : this.#calls.findLast((open) => open.index === index);
    if (!call || (named?.name && isAnotherCall(call, { id: id ?? "", name: named.name, json }))) {
      call = { index, id: "", name: "", json: "" };
      this.#calls.push(call);
    }
    call.id ||= id ?? "";
    call.name ||= named?.name ?? "";
    call.json += json;
    call.extra ??= extra_content;
  }

  /** Throws if the reply broke off: a stream that is cut or stopped just ends. */
  finish(server: string, earlier: Message[]): Reply {
    if (!this.#finish || this.#finish === "error") throw new Error("The reply broke off before its end.");
    this.#addText(this.#thoughts.rest());
    const usedIds = new Set(
      earlier.flatMap((message) =>
        message.role === "model" ? callsIn(message.parts).map(({ id }) => id) : [],
      ),
    );
    const calls = this.#calls.map((call) => toCall(call, usedIds));
    const ofCalls = this.#calls.some(({ extra }) => extra)
      ? this.#calls.map(({ extra }) => extra)
      : undefined;
    const parts: Part[] = [];
    // Servers want reasoning back only with the calls that it led to.
    if (calls.length > 0 && (ofCalls || Object.keys(this.#reasoning).length > 0))
      parts.push({ kind: "opaque", from: server, data: { ofMessage: this.#reasoning, ofCalls } });
    const text = withoutUnopenedThoughts(this.#text).toWellFormed();
    if (text) parts.push({ kind: "text", text });
    parts.push(...calls);
    if (this.#refusal) return { parts, stop: "refused", refusal: this.#refusal };
    // Several servers say `stop` after calls.
    return { parts, stop: STOPS[this.#finish] ?? (calls.length > 0 ? "calls" : "done") };
  }
}
