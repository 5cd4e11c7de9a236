import { characterStart } from "../blocks.ts";
import { withoutMarkup } from "./terms.ts";

const HEADING_CHARACTERS = 200;
const HEADER_CHARACTERS = 1000;
/** A sheet may begin with a title and notes. Its header is the first of these rows to have several cells. */
const ROWS_BEFORE_HEADER = 10;
/** In other files, such as scripts, a line that begins with # is a comment. */
const HAS_HEADINGS =
  /(\.(md|mdx|markdown|txt|rst|x?html?|do[ct][xm]|p[op][ts][xm]|o[dt][tp])|(^|\/)[^./]*)$/i;
const FRONT_MATTER = /^---\n(?=[\w-]+:).*?\n---$/ms;

export function isSheet(path: string): boolean {
  return /\.([ct]sv|xl[st][xm]|o[dt]s)$/i.test(path);
}

/** Where a block begins in its file. It is stored with the block, so that a search need not read the ones before. */
export interface Outline {
  /** With the keywords of the file's front matter. */
  title: string;
  /** The heading of each level that is open. */
  trail: string[];
  /** The first row of the table that is open. */
  header: string;
  isInCode: boolean;
  place: string | null;
  rowsInPlace: number;
}

function shorten(text: string, characters: number): string {
  return text.slice(0, characterStart(text, characters));
}

function plainHeading(text: string): string {
  const plain = withoutMarkup(shorten(text, 2000)).replace(/\\(?=\p{P})|[[*`]|\s#+\s*$/gu, "");
  return shorten(plain.replace(/\s+/g, " ").trim(), HEADING_CHARACTERS);
}

/** The lines between the two rules at the top of a Markdown file, with the rules. */
export function frontMatterOf(text: string): string {
  const found = text.startsWith("---\n") ? FRONT_MATTER.exec(text) : null;
  return found?.index === 0 ? found[0] : "";
}

export function firstOutline(path: string, firstBlock: string): Outline {
  const named = frontMatterOf(firstBlock).matchAll(/^(?:title|keywords|tags):(.*(?:\n *- .*)*)/gm);
  const titles = Array.from(named, ([, value = ""]) => plainHeading(value));
  const heading = HAS_HEADINGS.test(path) ? /^# +(.*)/m.exec(firstBlock)?.[1] : undefined;
  const title = shorten(titles.join(" "), 2 * HEADING_CHARACTERS) || plainHeading(heading ?? "");
  return { title, trail: [], header: "", isInCode: false, place: null, rowsInPlace: 0 };
}

/** Follows a file's headings and tables, a line at a time. */
export class OutlineReader {
  readonly outline: Outline;
  readonly #isSheet: boolean;
  readonly #hasHeadings: boolean;

  constructor(path: string, start: Outline, place: string | null) {
    this.outline = place === start.place ? { ...start } : { ...start, place, header: "", rowsInPlace: 0 };
    this.#isSheet = isSheet(path);
    this.#hasHeadings = HAS_HEADINGS.test(path);
  }

  read(line: string, next = ""): "heading" | "header" | "row" | "text" {
    const { outline } = this;
    if (this.#isSheet) {
      const mayBeHeader = !outline.header && outline.rowsInPlace++ < ROWS_BEFORE_HEADER;
      return mayBeHeader && /[^,;\t][,;\t]+[^,;\t]/.test(line) ? this.#openTable(line) : "row";
    }
    if (!this.#hasHeadings) return "text";
    if (/^\s*(```[^`]*|~~~.*)$/.test(line)) outline.isInCode = !outline.isInCode;
    if (outline.isInCode) return "text";
    if (/^\||\S\t/.test(line)) return outline.header ? "row" : this.#openTable(line);
    outline.header = "";
    const [, marks, text = line] = /^(#{1,6}) +(.*)/.exec(line) ?? [];
    const underline = /^\p{L}/u.test(line) && /^(={3,}|-{3,})$/.test(next) ? next[0] : undefined;
    if (!marks && !underline) return "text";
    const level = marks?.length ?? (underline === "=" ? 1 : 2);
    const above = Array.from({ length: level - 1 }, (_, at) => outline.trail[at] ?? "");
    outline.trail = [...above, plainHeading(text)];
    return "heading";
  }

  #openTable(line: string): "header" {
    this.outline.header = shorten(line, HEADER_CHARACTERS);
    return "header";
  }
}
