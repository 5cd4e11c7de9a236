import { Refusal } from "../../core/refusal.ts";

/** A row can be 2 MB, and escaping can triple it. */
const LINE_CHARACTERS = 8 * 2 ** 20;

export const NOT_AN_EXPORT =
  "This is not an Oski export: it must be UTF-8, and begin with the `start` line that `oski export` writes.";
export const CUT_OFF = "The export is cut off: its `end` line is missing.";

export const isEndLine = (line: string): boolean => /^\{\s*"type":\s*"end"\s*\}$/.test(line);

/** The lines of an export, trimmed. A byte order mark and CRLF do no harm. */
export async function* readLines(
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });
  let rest = "";
  for await (const chunk of bytes) {
    let text: string;
    try {
      text = decoder.decode(chunk, { stream: true });
    } catch (cause) {
      throw new Refusal("invalid_input", NOT_AN_EXPORT, { cause });
    }
    const [first = "", ...others] = text.split("\n");
    const lines = [rest + first, ...others];
    if (lines.some(({ length }) => length > LINE_CHARACTERS))
      throw new Refusal("too_large", "This is not an Oski export: it has a line of over 8 MB.");
    rest = lines.pop() ?? "";
    for (const line of lines) yield line.trim();
  }
  if (rest.trim()) yield rest.trim();
}

/** Groups lines, with each group's last flagged. There is always one group. */
export async function* inGroups(
  lines: AsyncIterable<string>,
  limit: { lines: number; characters: number },
): AsyncGenerator<{ lines: string[]; isLast: boolean }> {
  let group: string[] = [];
  let characters = 0;
  for await (const line of lines) {
    const isFull = group.length >= limit.lines || characters >= limit.characters;
    // Blank lines after the end stay with it.
    if (isFull && (line || group.length >= 2 * limit.lines)) {
      yield { lines: group, isLast: false };
      [group, characters] = [[], 0];
    }
    group.push(line);
    characters += line.length;
  }
  yield { lines: group, isLast: true };
}
