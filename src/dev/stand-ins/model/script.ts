import { setTimeout as sleep } from "node:timers/promises";
import type { StopReason } from "@anthropic-ai/sdk/resources/messages";

export interface ToolCall {
  name: string;
  input: unknown;
}

export interface Reply {
  text?: string | AsyncIterable<string>;
  /** Spreads the words of the text over this time. The first is sent at once. */
  overMs?: number;
  calls?: ToolCall[];
  stopReason?: StopReason;
  /** The text of the opening thinking block, or `false` for no block. */
  thinking?: string | false;
  /** Bills at least this many, up to `max_tokens`, as if the model had thought at length. */
  outputTokens?: number;
  httpError?: { status: number; retryAfterSeconds?: number; message?: string; code?: string };
  /** How the reply breaks off after its text. */
  breaksWith?: "error" | "drop";
}

/** A string is short for `say(string)`. */
export type Script<Request> = (request: Request) => Reply | string | Promise<Reply | string>;

export function say(text: string | AsyncIterable<string>, options: Reply = {}): Reply {
  return { text, ...options };
}

export function callTool(name: string, input: unknown = {}, options: Reply = {}): Reply {
  return { calls: [{ name, input }], ...options };
}

export function callTools(...calls: [name: string, input: unknown][]): Reply {
  return { calls: calls.map(([name, input]) => ({ name, input })) };
}

export function stopWith(stopReason: StopReason, text?: string): Reply {
  return { stopReason, text };
}

export function httpError(
  status: number,
  options: { retryAfterSeconds?: number; message?: string; code?: string } = {},
): Reply {
  return { httpError: { status, ...options } };
}

export function failMidStream(text = "Let me"): Reply {
  return { text, breaksWith: "error" };
}

/** Without text, the connection drops before any byte is sent. */
export function dropConnection(text?: string): Reply {
  return { text, breaksWith: "drop" };
}

/** The supervisor's answer: a confident `auto`, with these fields changed. */
export function verdict(changes: Record<string, unknown> = {}): Reply {
  const routine = {
    verdict: "auto",
    score: 0.95,
    why: "Routine.",
    role: "writer",
    irreversibility: "reversible",
  };
  return say(JSON.stringify({ ...routine, ...changes }));
}

/** One step for each turn of a conversation. The last step serves all later turns. */
export function inTurns<Request extends { turn: number }>(
  ...steps: (Reply | string | Script<Request>)[]
): Script<Request> {
  return (request) => {
    const step = steps[Math.min(request.turn, steps.length) - 1] ?? "";
    return typeof step === "function" ? step(request) : step;
  };
}

/** A script that throws is a fault of its author, so the error is kept and the answer invites no retry. */
export async function runScript<Request>(
  script: Script<Request>,
  request: Request,
  errors: unknown[],
): Promise<Reply> {
  try {
    const reply = await script(request);
    return typeof reply === "string" ? say(reply) : reply;
  } catch (error) {
    errors.push(error);
    return httpError(400, { message: `The stand-in's script threw: ${error}` });
  }
}

export async function* textPieces({ text = "", overMs }: Reply): AsyncIterable<string> {
  if (typeof text !== "string") return yield* text;
  if (!overMs) return yield text;
  const words = text.split(/(?<=\s)(?=\S)/);
  const startedAt = performance.now();
  for (const [index, word] of words.entries()) {
    if (index > 0)
      await sleep(Math.max(1, startedAt + (overMs * index) / (words.length - 1) - performance.now()));
    yield word;
  }
}

export function retryHeaders(seconds: number | undefined): Record<string, string> {
  return seconds === undefined ? {} : { "retry-after": String(seconds) };
}

export const BYTES_PER_TOKEN = 4;

export function countTokens(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

/** The longest start of `text` that fits, in whole characters. */
export function fitBytes(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}
