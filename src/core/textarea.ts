/** A text's lines with their ends, and what follows the last end. HTML has no NUL and no lone surrogate. */
function splitLines(text: string): { raw: string; shown: string; end: string }[] {
  const parts = text.split(/(\r\n|\r|\n)/);
  return parts.flatMap((raw, index) =>
    index % 2 === 0
      ? [{ raw, shown: raw.toWellFormed().replaceAll("\0", "\ufffd"), end: parts[index + 1] ?? "" }]
      : [],
  );
}

/**
 * What a person meant by the text that a textarea sent back. A browser turns every line end into CRLF,
 * so each line that was left alone is put back as it was, and a new one ends as the first line did.
 */
export function restoreText(original: string, posted: string): string {
  const before = splitLines(original);
  const usualEnd = before[0]?.end || "\n";
  const unused = Map.groupBy(before.toReversed(), (line) => line.shown);
  return splitLines(posted)
    .map(({ shown, end }) => {
      const kept = unused.get(shown)?.pop();
      return (kept?.raw ?? shown) + (end && (kept?.end || usualEnd));
    })
    .join("");
}
