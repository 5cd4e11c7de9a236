import { hash } from "node:crypto";
import type { Usage } from "@anthropic-ai/sdk/resources/messages";
import { HOUR_MS, MINUTE_MS } from "../../../core/time.ts";
import { type Prompt, refuse } from "./request.ts";
import { countTokens } from "./script.ts";

const TTL_MS = { "5m": 5 * MINUTE_MS, "1h": HOUR_MS };
const MAX_BREAKPOINTS = 4;
const LOOKBACK_BLOCKS = 20;
// An image or a PDF is billed by what it shows, not by the length of its base64.
const MEDIA_BYTES = 6400;

/** The prompt up to and including one block. */
export interface Prefix {
  digest: string;
  bytes: number;
  section: string;
  breakpoint?: keyof typeof TTL_MS;
}

export const EMPTY_PREFIX: Prefix = { digest: "", bytes: 0, section: "" };

/** Field order, nulls and cache marks are not part of what the model reads. */
function canonical(block: object): object {
  const fields = Object.entries(block)
    .filter(([name, value]) => name !== "cache_control" && name !== "caller" && value !== null)
    .map(([name, value]) => [
      name,
      name === "content" && Array.isArray(value) ? value.map(canonical) : value,
    ]);
  return Object.fromEntries(fields.sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function extendPrefix(prefix: Prefix, section: string, block: object): Prefix {
  const json = JSON.stringify(canonical(block));
  const billed = json.includes('"base64"')
    ? json.replace(/"data":"([\w+/=]+)"/g, (_, data: string) => data.slice(0, MEDIA_BYTES))
    : json;
  const digest = hash("sha256", prefix.digest + section + json, "base64url");
  return { digest, bytes: prefix.bytes + Buffer.byteLength(billed), section };
}

export function signThinking(prefix: Prefix, thinking: string): string {
  return hash("sha256", prefix.digest + thinking, "base64");
}

/** Every prefix in the API's order: tools, system, messages. Checks thinking blocks and cache marks on the way. */
export function readPrefixes(prompt: Prompt): Prefix[] {
  const prefixes: Prefix[] = [];
  const add = (section: string, block: object, mark: Prompt["cache_control"]): void => {
    const prefix = extendPrefix(prefixes.at(-1) ?? EMPTY_PREFIX, section, block);
    prefixes.push(mark ? { ...prefix, breakpoint: mark.ttl ?? "5m" } : prefix);
  };
  for (const tool of prompt.tools ?? []) add("tools", tool, tool.cache_control);
  for (const block of prompt.system ?? []) add("prompt", block, block.cache_control);
  const dropsMismatches = prompt.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block";
  for (const [index, { role, content }] of prompt.messages.entries()) {
    for (const block of content) {
      if (
        block.type === "thinking" &&
        block.signature !== signThinking(prefixes.at(-1) ?? EMPTY_PREFIX, block.thinking)
      ) {
        if (dropsMismatches) continue;
        refuse(
          `messages.${index}: Invalid signature in thinking block: it, or the system, tools or messages before it, changed.`,
        );
      }
      const inner = block.type === "tool_result" && Array.isArray(block.content) ? block.content : [];
      const own = "cache_control" in block ? block.cache_control : undefined;
      add(role, block, own ?? inner.findLast((part) => part.cache_control)?.cache_control);
    }
  }
  const last = prefixes.at(-1);
  if (last && prompt.cache_control) last.breakpoint ??= prompt.cache_control.ttl ?? "5m";
  const marks = prefixes.flatMap(({ breakpoint }) => breakpoint ?? []);
  if (marks.length > MAX_BREAKPOINTS) {
    refuse(
      `A maximum of ${MAX_BREAKPOINTS} blocks with cache_control may be provided. Found ${marks.length}.`,
    );
  }
  if (marks.join().includes("5m,1h")) refuse("A 1h cache_control block must not come after a 5m one.");
  return prefixes;
}

export class PromptCache {
  readonly #entries = new Map<string, { expiresAt: number; ttlMs: number }>();

  /** Reads the longest live entry near a breakpoint, writes the breakpoints after it, and counts both. */
  use(prompt: Prompt, prefixes: Prefix[], minTokens: number, now: number): Usage {
    // A change to these settings loses the cached messages, and keeps the cached tools and system prompt.
    const settings = JSON.stringify([
      prompt.tool_choice?.type ?? "auto",
      prompt.thinking,
      prompt.output_config,
    ]);
    const keyOf = ({ digest, section }: Prefix): string =>
      prompt.model + digest + (section === "tools" || section === "prompt" ? "" : settings);

    let read = 0;
    for (const [index, { breakpoint }] of prefixes.entries()) {
      if (!breakpoint) continue;
      for (const prefix of prefixes.slice(Math.max(0, index + 1 - LOOKBACK_BLOCKS), index + 1)) {
        const entry = this.#entries.get(keyOf(prefix));
        if (!entry || entry.expiresAt <= now) continue;
        entry.expiresAt = now + entry.ttlMs;
        read = Math.max(read, countTokens(prefix.bytes));
      }
    }

    const written = { "5m": 0, "1h": 0 };
    let cached = read;
    for (const prefix of prefixes) {
      const tokens = countTokens(prefix.bytes);
      if (!prefix.breakpoint || tokens < minTokens) continue;
      const ttlMs = TTL_MS[prefix.breakpoint];
      this.#entries.set(keyOf(prefix), { expiresAt: now + ttlMs, ttlMs });
      written[prefix.breakpoint] += Math.max(0, tokens - cached);
      cached = Math.max(cached, tokens);
    }

    return {
      input_tokens: countTokens(prefixes.at(-1)?.bytes ?? 0) - cached,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: cached - read,
      cache_creation: { ephemeral_5m_input_tokens: written["5m"], ephemeral_1h_input_tokens: written["1h"] },
      output_tokens: 0,
      output_tokens_details: null,
      inference_geo: null,
      server_tool_use: null,
      service_tier: "standard",
      speed: null,
    };
  }
}
