import type { ModelRequest } from "../stand-ins/model/anthropic.ts";
import { callTool, type Reply, say } from "../stand-ins/model/script.ts";

const SMALL_WORDS = new Set(
  `about and are can could does for from give has have how many much oski our please say says should show tell that
  the their there this was what when where which who why will with would you your`.split(/\s+/),
);
const MAX_KEYWORDS = 8;
const MAX_QUOTED_LINES = 12;

/** What a tag encloses, or the whole text if it has no such tag. */
function inside(tag: string, text: string): string {
  return text.match(new RegExp(`<${tag}\\b[^>]*>\\n([^]*)\\n</${tag}>`))?.[1] ?? text;
}

function keywordsOf(question: string): string[] {
  const words = question.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return [...new Set(words)].filter((word) => !SMALL_WORDS.has(word)).slice(0, MAX_KEYWORDS);
}

/** The first of the texts that holds the most keywords. */
function bestOf<Item>(items: Item[], textOf: (item: Item) => string, keywords: string[]): Item | undefined {
  const scores = items.map(
    (item) => keywords.filter((word) => textOf(item).toLowerCase().includes(word)).length,
  );
  return items[scores.indexOf(Math.max(...scores))];
}

function bestFile(found: string, keywords: string[]): string | undefined {
  const hits = Array.from(found.matchAll(/^(.+?):\d+\b.*$/gm), ([line, path]) => ({ line, path }));
  const files = [...Map.groupBy(hits, ({ path }) => path)];
  return bestOf(files, ([, lines]) => lines.map(({ line }) => line).join("\n"), keywords)?.[0];
}

function bestPassage(text: string, keywords: string[]): string {
  const sections = text.split(/^(?=#+ )/m).filter((section) => !/^#+ .*\s*$/.test(section));
  const section = bestOf(sections, String, keywords) ?? text;
  const lines = section.split("\n").filter((line) => line.trim());
  const first = lines.length > MAX_QUOTED_LINES ? lines.indexOf(bestOf(lines, String, keywords) ?? "") : 0;
  return lines
    .slice(first, first + MAX_QUOTED_LINES)
    .map((line) => `> ${line.replace(/^#+ /, "")}`)
    .join("\n");
}

/** A model with no understanding: it searches for the request's words, reads the best file and quotes it. */
export function answerFromFiles({ text, toolResults: [result] }: ModelRequest): Reply {
  const keywords = keywordsOf(inside("request", text));
  const nothing = say("I am a scripted stand-in that only quotes files, and I found nothing about that.");
  if (!result) return keywords.length > 0 ? callTool("search_code", { query: keywords.join("|") }) : nothing;
  if (result.isError) return say(`${result.name} failed: ${result.text}`);
  if (result.name === "search_code") {
    const file = bestFile(inside("matches", result.text), keywords);
    return file ? callTool("read_file", { file_path: file }) : nothing;
  }
  const path = result.text.match(/path="(.*?)"/)?.[1] ?? "the team's files";
  return say(`From ${path}:\n${bestPassage(inside("file", result.text), keywords)}`);
}
