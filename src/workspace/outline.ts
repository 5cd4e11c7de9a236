import { oneLine } from "../core/text.ts";

export interface Heading {
  line: number;
  /** 0 for a page or a sheet. */
  level: number;
  title: string;
}

/** In any other file, a line that begins with # is a comment or a value. */
const HAS_HEADINGS = /\.(?:md|mdx|markdown|docx|odt|pptx|odp|html?)$/i;
const PLACE = /^\[((?:page|sheet|slide) .+)\]$/;
/** It fits the room that a result leaves around a file's text. */
const OUTLINE_BYTES = 1400;
const MAX_HEADINGS = 20_000;

/** Gathers a file's headings, pages and sheets from its text, piece by piece. */
export class Outline {
  readonly headings: Heading[] = [];
  readonly #isMarkdown: boolean;
  #isInFence = false;

  constructor(fileName: string) {
    this.#isMarkdown = HAS_HEADINGS.test(fileName);
  }

  add(text: string, firstLine: number): this {
    if (this.headings.length >= MAX_HEADINGS || !/^[#[`~]/m.test(text)) return this;
    for (const [index, row] of text.split("\n").entries()) {
      if (/^(?:```|~~~)[^`]*$/.test(row)) this.#isInFence = !this.#isInFence;
      const [, marks = "", title = PLACE.exec(row)?.[1]] =
        (this.#isMarkdown && !this.#isInFence && /^(#{1,6}) +(\S.*)/.exec(row)) || [];
      if (title)
        this.headings.push({ line: firstLine + index, level: marks.length, title: oneLine(title, 80) });
    }
    return this;
  }

  /** A line for each heading. If they are too many, the deepest go first, and then all but every so many. */
  toString(): string {
    const write = (headings: Heading[]): string =>
      headings
        .map(({ line, level, title }) => `${line}: ${"#".repeat(level)}${level ? " " : ""}${title}`)
        .join("\n");
    const excessOf = (headings: Heading[]): number => Buffer.byteLength(write(headings)) / OUTLINE_BYTES;
    let kept = this.headings;
    for (let level = 6; level > 0 && excessOf(kept) > 1; level--) {
      const higher = kept.filter((heading) => heading.level < level);
      if (higher.length > 3) kept = higher;
    }
    while (excessOf(kept) > 1) {
      const step = Math.ceil(excessOf(kept));
      kept = kept.filter((_, index) => index % step === 0);
    }
    const leftOut = this.headings.length - kept.length;
    return write(kept) + (leftOut > 0 ? `\n(${leftOut} more are left out)` : "");
  }
}
