type Passage = Record<"path" | "heading" | "text", string> & {
  startLine: number;
  endLine: number;
  place: string | null;
};

/** For the model and the terminal. Each begins with its citation. */
export function formatPassages(passages: Passage[]): string {
  const formatted = passages.map(({ path, heading, startLine, endLine, place, text }) => {
    if (text === "") return `[${path}] Only its name matches: it has no text to search.`;
    const head = [`[${path}:${startLine}-${endLine}]`, heading, place && `(${place})`];
    return `${head.filter(Boolean).join(" ")}\n${text}`;
  });
  return formatted.join("\n\n");
}
