import type { Drawing } from "./pdf-drawing.ts";
import type { Span } from "./pdf-layout.ts";

/** In font heights: how far up and down a column's edge holds, and the padding inside a cell's border. */
const EDGE_REACH = 8;
const PADDING = 0.7;
/** Past this, a page is no table that anyone reads, and comparing its parts would be slow. */
const MAX_SPANS = 5000;

function splitAt(span: Span, { x, word }: Drawing["starts"][number]): Span[] {
  const guess = ((x - span.left) / (span.right - span.left)) * span.text.length;
  const [at] = [...span.text.matchAll(/(?<= )\S/g)]
    .map(({ index }) => index)
    .filter((index) => span.text.startsWith(word, index))
    .sort((a, b) => Math.abs(a - guess) - Math.abs(b - guess));
  if (!at || !word) return [span];
  return [
    { ...span, text: span.text.slice(0, at), right: x - span.size / 3 },
    { ...span, text: span.text.slice(at), left: x, startsCell: true },
  ];
}

/** Parts cells that only a space divides: at a border, or where a cell begins in a row nearby. */
export function splitTightCells(spans: Span[], { rules, starts }: Drawing): Span[] {
  if (spans.length > MAX_SPANS) return spans;
  const borders = rules.filter(({ top, bottom }) => bottom - top > 5);
  const inRows = spans.toSorted((a, b) => Math.round(a.y) - Math.round(b.y) || a.left - b.left);
  const afterGaps = inRows.filter(({ left, y, size }, at) => {
    const before = inRows[at - 1];
    // The gap after a list's bullet or number is no column.
    const gap = before && before.text.trim().length <= 2 ? 2 * size : size;
    return before && Math.abs(before.y - y) < size && left - before.right > gap;
  });
  const edges = Map.groupBy(afterGaps, ({ left }) => Math.round(left));
  const startsByLine = Map.groupBy(starts, ({ y }) => Math.round(y));
  return spans.flatMap((span, at) => {
    const { y, size } = span;
    const crossing = borders.filter(({ top, bottom }) => top < y - size / 2 && bottom > y - size / 4);
    const isEdge = (x: number): boolean =>
      crossing.some(({ left }) => x > left && x - left < PADDING * size) ||
      (edges.get(Math.round(x)) ?? []).some((edge) => Math.abs(edge.y - y) < EDGE_REACH * size);
    const gapFrom = spans[at - 1]?.right ?? span.left;
    const isPastBorder = crossing.some(({ left }) => left > gapFrom && left < span.left);
    const parts = [{ ...span, startsCell: isPastBorder || isEdge(span.left) } as Span];
    for (const start of startsByLine.get(Math.round(y))?.slice(0, 200) ?? []) {
      const last = parts.at(-1) ?? span;
      const isInside = start.x > last.left + 1 && start.x < last.right;
      if (isInside && isEdge(start.x)) parts.splice(-1, 1, ...splitAt(last, start));
    }
    return parts;
  });
}

/** A struck price would read as the price. */
export function hasStruckText(spans: Span[], { rules }: Drawing): boolean {
  const level = rules.filter(({ left, right }) => right - left > 5);
  return spans.slice(0, MAX_SPANS).some(({ left, right, y, size }) =>
    level.some((rule) => {
      const height = (y - (rule.top + rule.bottom) / 2) / size;
      return height > 0.2 && height < 0.45 && rule.left > left - size / 2 && rule.right < right + size / 2;
    }),
  );
}
