import type { FoundPassage } from "../schemas.ts";

/** For the model. Each begins with the citation that it would write. */
export function formatPassages(passages: FoundPassage[]): string {
  const formatted = passages.map(({ path, heading, startLine, endLine, place, text }) => {
    if (text === "") return `[${path}] Only its name matches: it has no text to search.`;
    const head = [`[${path}:${startLine}-${endLine}]`, heading, place && `(${place})`];
    return `${head.filter(Boolean).join(" ")}\n${text}`;
  });
  return formatted.join("\n\n");
}
