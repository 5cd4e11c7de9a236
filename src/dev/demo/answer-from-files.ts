import type { ModelRequest } from "../stand-ins/model/anthropic.ts";
import { callTool, type Reply, say } from "../stand-ins/model/script.ts";

const MAX_QUOTED_LINES = 12;
/** A passage's citation, and its text up to the next. */
const FIRST_PASSAGE = /^(\[.+?:\d+-\d+\]).*\n([\s\S]*?)(?:\n\n\[.+?:\d+-\d+\]|\n<\/passages)/m;

/** A model with no understanding: it quotes the best passage that came with the request, or else that it finds. */
export function answerFromFiles({ text, toolResults: [result] }: ModelRequest): Reply {
  if (result?.isError) return say(`${result.name} failed: ${result.text}`);
  const [, citation, passage = ""] = FIRST_PASSAGE.exec(result?.text ?? text) ?? [];
  if (citation) {
    const lines = passage.split("\n").filter((line) => line.trim());
    const quote = lines.slice(0, MAX_QUOTED_LINES).map((line) => `> ${line.replace(/^#+ /, "")}`);
    return say([`From ${citation}:`, ...quote].join("\n"));
  }
  const request = /^<request.*\n([\s\S]*)\n<\/request/m.exec(text)?.[1];
  if (request && !result) return callTool("search", { queries: [request.slice(0, 1000)] });
  return say("I am a scripted stand-in that only quotes files, and I found nothing about that.");
}
