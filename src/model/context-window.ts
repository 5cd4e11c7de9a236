import type { Settings } from "../core/settings.ts";
import { chooseAgentModel } from "./choice.ts";

/** The first that matches a model's id counts. */
const WINDOWS: [id: RegExp, tokens: number][] = [
  [/^claude-(?:\w+-5|sonnet-4-6)/, 1_000_000],
  [/claude/, 200_000],
  [/^gpt-[56]/, 272_000],
];
const USUAL_WINDOW = 128_000;

/** The longest prompt that both of a task's models take, with room left for the reply. */
export function maxPromptTokensOf(settings: Settings): number {
  const windows = (["DEFAULT", "REASONING"] as const).map((tier) => {
    const { id } = chooseAgentModel(settings, tier);
    return WINDOWS.find(([pattern]) => pattern.test(id))?.[1] ?? USUAL_WINDOW;
  });
  return (settings.OSKI_CONTEXT_TOKENS ?? Math.min(...windows)) - settings.OSKI_MAX_OUTPUT_TOKENS;
}

/** On the high side for prose, and near the mark for figures, which take far more tokens than their bytes suggest. */
function tokensOfUnit(code: number): number {
  const isLetter = (code | 32) >= 97 && (code | 32) <= 122;
  if (isLetter || code === 32) return 1 / 3;
  return code < 0x800 ? 1 : 1.5;
}

export function estimateTokens(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at++) tokens += tokensOfUnit(text.charCodeAt(at));
  return Math.ceil(tokens);
}

/** The longest start of a text that is estimated to fit. */
export function startWithin(text: string, tokens: number): string {
  let end = 0;
  for (let left = tokens; end < text.length; end++) {
    left -= tokensOfUnit(text.charCodeAt(end));
    if (left < 0) break;
  }
  return text.slice(0, end);
}
