import { characterStart } from "../blocks.ts";
import { frontMatterOf, isSheet, type Outline, OutlineReader } from "./outline.ts";

/** A passage ends at the paragraph that would take it past `usual`, or inside one at `most`. */
const CHARACTERS = { underHeading: 120, least: 300, rows: 600, usual: 900, most: 1000 };

/** A passage of a block, before it is scored. */
export interface Piece {
  /** Counted from the block's first line. */
  firstLine: number;
  lastLine: number;
  text: string;
  trail: string[];
  /** For rows that begin below their table's first row. */
  header: string;
  /** Front matter, or headings with nothing under them in this block. */
  isLabel: boolean;
}

/** Cuts a long line after a sentence, or else a word. */
function* slicesOf(line: string): Generator<string> {
  let rest = line;
  while (rest.length > CHARACTERS.most) {
    const window = rest.slice(0, CHARACTERS.usual);
    const ends = [window.lastIndexOf(". ") + 2, window.lastIndexOf("。") + 1, window.lastIndexOf(" ") + 1];
    const end = ends.find((at) => at > CHARACTERS.least) ?? characterStart(rest, CHARACTERS.usual);
    yield rest.slice(0, end);
    rest = rest.slice(end);
  }
  yield rest;
}

function paragraphLength(lines: string[], from: number): number {
  let length = 0;
  for (let at = from; lines[at] && length <= CHARACTERS.most; at++) length += (lines[at]?.length ?? 0) + 1;
  return length;
}

/** Cuts a block at its headings and between its paragraphs, and gives the outline at its end. */
export function cutBlock(
  path: string,
  block: { text: string; line: number; place: string | null },
  start: Outline,
): { pieces: Piece[]; end: Outline } {
  const reader = new OutlineReader(path, start, block.place);
  const lines = block.text.split("\n");
  const most = isSheet(path) ? CHARACTERS.rows : CHARACTERS.most;
  const front = block.line === 1 ? frontMatterOf(block.text) : "";
  const bodyAt = front ? front.split("\n").length : 0;
  const pieces: Piece[] = [];
  let open: Piece | undefined;
  for (const [at, line] of lines.entries()) {
    if (at === bodyAt) open = undefined;
    const isFrontMatter = at < bodyAt;
    const kind = isFrontMatter ? "text" : reader.read(line, lines[at + 1]);
    if (line.trim() === "") continue;
    const isLabel = isFrontMatter || kind === "heading";
    const { trail, header } = reader.outline;
    const length = open?.text.length ?? 0;
    const beginsParagraph = !lines[at - 1] && length > CHARACTERS.least;
    if (kind === "heading" && !open?.isLabel) open = undefined;
    if (beginsParagraph && length + paragraphLength(lines, at) > CHARACTERS.usual) open = undefined;
    for (const text of slicesOf(line)) {
      const isFull =
        open && open.text.length > CHARACTERS.underHeading && open.text.length + text.length > most;
      if (!open || isFull || open.lastLine === at) {
        open = {
          firstLine: at,
          lastLine: at,
          text,
          trail,
          header: kind === "row" ? header : "",
          isLabel,
        };
        pieces.push(open);
        continue;
      }
      open.text += `\n${[...lines.slice(open.lastLine + 1, at), text].join("\n")}`;
      open.lastLine = at;
      open.isLabel &&= isLabel;
      if (kind === "heading") open.trail = trail;
    }
  }
  return { pieces, end: reader.outline };
}
