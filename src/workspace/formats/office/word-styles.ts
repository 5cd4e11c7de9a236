import type { Look } from "./marks.ts";
import { MAX_LEVEL } from "./numbering.ts";
import type { OfficeFile } from "./office-file.ts";
import { type Attributes, each, type Handlers, integer, isTrue, skip } from "./xml.ts";

/** In half points. Less than this only aligns the text. */
const MIN_RISE = 4;
const MAX_ANCESTORS = 20;

/** What a style, a paragraph or a run sets. */
export interface Properties extends Look {
  style?: string;
  font?: string;
  /** From 1, or 0 for body text. */
  headingLevel?: number;
  listId?: string;
  listLevel?: number;
}

export const isOn = ({ val }: Attributes): boolean => val === undefined || isTrue(val);

export function propertyHandlers(target: () => Properties): Handlers {
  const set = (names: string, read: (attributes: Attributes) => Properties): Handlers =>
    each(names, ({ attributes }) => Object.assign(target(), read(attributes)));
  return {
    // What was set before a tracked change.
    ...each("rPrChange pPrChange tcPrChange trPrChange numberingChange tblStylePr", skip),
    ...set("pStyle rStyle basedOn", ({ val }) => ({ style: val })),
    // The two kinds of line are set apart, so turning one off leaves the other.
    ...set("strike", (attributes) => ({ isStruck: isOn(attributes) })),
    ...set("dstrike", (attributes) => (isOn(attributes) ? { isStruck: true } : {})),
    ...set("vanish", (attributes) => ({ isHidden: isOn(attributes) })),
    ...set("vertAlign", ({ val }) => ({
      rise: val === "superscript" ? 1 : val === "subscript" ? -1 : (target().rise ?? 0),
    })),
    ...set("position", ({ val }) =>
      Math.abs(Number(val)) >= MIN_RISE ? { rise: Math.sign(Number(val)) } : {},
    ),
    ...set("rFonts", ({ ascii, asciiTheme: font = ascii }) => (font ? { font } : {})),
    ...set("outlineLvl", ({ val }) => ({ headingLevel: (integer(val, 0, 9) + 1) % 10 })),
    ...set("numId", ({ val }) => ({ listId: val })),
    ...set("ilvl", ({ val }) => ({ listLevel: integer(val, 0, MAX_LEVEL) })),
  };
}

/** Gives a style's properties, with those that it inherits. */
export type Styles = (id: string | undefined) => Properties;

function headingOfName(name = ""): Properties {
  const [isHeading, level = "1"] = /^(?:title|heading ?([1-9]))$/i.exec(name) ?? [];
  return isHeading ? { headingLevel: Number(level) } : {};
}

export async function readStyles(file: OfficeFile, part: string | undefined): Promise<Styles> {
  const styles = new Map<string, Properties>();
  let style: Properties = {};
  await file.visit(part, {
    ...propertyHandlers(() => style),
    style({ attributes }) {
      style = {};
      styles.set(file.keep(attributes.styleId), style);
    },
    // Built-in styles have English names in every language, while their ids are translated.
    name: ({ attributes }) => Object.assign(style, headingOfName(attributes.val)),
  });
  const resolve = (id: string | undefined, depth = 0): Properties => {
    if (id === undefined || depth > MAX_ANCESTORS) return {};
    const own = styles.get(id) ?? headingOfName(id);
    return { ...resolve(own.style, depth + 1), ...own };
  };
  const resolved = new Map([...styles.keys()].map((id) => [id, resolve(id)]));
  return (id) => (id === undefined ? {} : (resolved.get(id) ?? headingOfName(id)));
}
