import type { Look } from "./marks.ts";
import { type ListLevels, MAX_LEVEL } from "./numbering.ts";
import type { OfficeFile } from "./office-file.ts";
import { bullet } from "./symbols.ts";
import { type Attributes, each, type Handlers, integer, isTrue } from "./xml.ts";

const MAX_ANCESTORS = 20;
/** In per cent of the font's height. Less than this only aligns the text. */
const MIN_RISE = 5;
export const HEADING_LIST = "\0headings";

export interface Style {
  look: Look;
  font?: string;
  listStyle?: string;
  masterPage?: string;
  isTitle?: boolean;
  /** For a sheet or a slide. */
  isHidden?: boolean;
}

function lookOf(attributes: Attributes): Look {
  const { "text-position": position, display } = attributes;
  const line = attributes["text-line-through-style"] ?? attributes["text-line-through-type"];
  const height = position?.startsWith("su")
    ? position.startsWith("sub")
      ? -100
      : 100
    : Number.parseFloat(position ?? "");
  return {
    ...(line && { isStruck: line !== "none" }),
    ...(position && { rise: Math.abs(height) >= MIN_RISE ? Math.sign(height) : 0 }),
    ...(display && { isHidden: display === "none" }),
  };
}

function patternOf(attributes: Attributes, level: number): string {
  const count = integer(attributes["display-levels"], 1, level + 1);
  const numbers = Array.from({ length: count }, (_, at) => `%${level + 2 - count + at}`).join(".");
  const standard = `${attributes["num-prefix"] ?? ""}${numbers}${attributes["num-suffix"] ?? ""}`;
  return attributes["num-list-format"]?.replace(/(%\d+)%/g, "$1") ?? standard;
}

/** A document's styles, which come before the text that uses them. */
export class Styles {
  readonly lists = new Map<string | undefined, ListLevels>();
  readonly #styles = new Map<string, Style & { parent?: string }>();

  get(family: string, name: string | undefined, depth = 0): Style {
    const own =
      name === undefined || depth > MAX_ANCESTORS ? undefined : this.#styles.get(`${family} ${name}`);
    if (!own) return { look: {} };
    const inherited = this.get(family, own.parent, depth + 1);
    return { ...inherited, ...own, look: { ...inherited.look, ...own.look } };
  }

  handlers(file: OfficeFile): Handlers {
    let style: Style = { look: {} };
    let levels: ListLevels = [];
    let font: string | undefined;
    return {
      style: ({ attributes }) => {
        const { family, name, "list-style-name": listStyle, "master-page-name": masterPage } = attributes;
        const own = {
          look: {},
          parent: attributes["parent-style-name"],
          masterPage,
          ...(listStyle !== undefined && { listStyle }),
          ...(name === "Title" && { isTitle: true }),
        };
        this.#styles.set(file.keep(`${family} ${name}`), own);
        style = own;
      },
      "text-properties"({ attributes, parent }) {
        font = attributes["font-family"] ?? attributes["font-name"]?.replace(/(?<=[a-z])\d$/, "");
        if (parent?.name === "style") Object.assign(style, { look: lookOf(attributes) }, font && { font });
      },
      ...each("table-properties drawing-page-properties", ({ attributes, parent }) => {
        if (parent?.name === "style")
          style.isHidden = attributes.display === "false" || attributes.visibility === "hidden";
      }),
      ...each("list-style outline-style", ({ name, attributes }) => {
        levels = [];
        this.lists.set(name === "list-style" ? file.keep(attributes.name) : HEADING_LIST, levels);
      }),
      ...each("list-level-style-number outline-level-style", ({ attributes }) => {
        const level = integer(attributes.level, 1, MAX_LEVEL + 1) - 1;
        const written = attributes["num-format"] ?? "";
        const repeatsLetters = isTrue(attributes["num-letter-sync"]) && /^a$/i.test(written);
        levels[level] = {
          start: integer(attributes["start-value"] ?? "1", 0),
          format: repeatsLetters ? (written === "a" ? "lowerLetter" : "upperLetter") : written,
          pattern: file.keep(patternOf(attributes, level), 8),
          isLegal: isTrue(attributes["is-legal"]),
        };
      }),
      "list-level-style-bullet"(element) {
        const { level, "bullet-char": sign } = element.attributes;
        font = undefined;
        element.onClose = () => {
          levels[integer(level, 1, MAX_LEVEL + 1) - 1] = {
            start: 1,
            format: "",
            pattern: bullet(sign, font),
          };
        };
      },
    };
  }
}
