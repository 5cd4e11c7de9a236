import { type ListLevel, type ListLevels, MAX_LEVEL } from "./numbering.ts";
import type { OfficeFile } from "./office-file.ts";
import { bullet } from "./symbols.ts";
import { type Attributes, each, type Handlers, integer, type XmlElement } from "./xml.ts";

/** The bullets that a master or a layout gives to its placeholders, by `placeholderKey`. */
export type Bullets = Map<string, ListLevels>;

const ENDS: Record<string, string> = { ParenBoth: "(%)", ParenR: "%)", Period: "%.", Minus: "%-" };

export function placeholderKey({ type = "body", idx }: Attributes): string {
  return idx === undefined ? type : `#${idx}`;
}

/** Calls `set` for a bullet in a paragraph, with no level, or in a list style, with its level. */
export function bulletHandlers(set: (bullet: ListLevel, level: number | undefined) => void): Handlers {
  let font: { owner?: XmlElement; name?: string } = {};
  const found = ({ parent }: XmlElement, pattern: string, format = "", start = 1): void => {
    const digit = /^lvl(\d)pPr$/.exec(parent?.name ?? "")?.[1];
    if (digit) set({ pattern, format, start }, integer(digit, 1, MAX_LEVEL) - 1);
    else if (parent?.name === "pPr") set({ pattern, format, start }, undefined);
  };
  return {
    buFont({ parent, attributes }) {
      font = { owner: parent, name: attributes.typeface };
    },
    buNone: (element) => found(element, ""),
    ...each("buChar buBlip", (element) =>
      found(element, bullet(element.attributes.char, font.owner === element.parent ? font.name : "")),
    ),
    buAutoNum(element) {
      const { type = "arabicPeriod", startAt } = element.attributes;
      const end = Object.keys(ENDS).find((name) => type.endsWith(name)) ?? "";
      found(element, ENDS[end] ?? "%", type.slice(0, type.length - end.length), integer(startAt, 1));
    },
  };
}

export async function readBullets(file: OfficeFile, part: string | undefined): Promise<Bullets> {
  const bullets: Bullets = new Map();
  let levels: ListLevels = [];
  await file.visit(part, {
    ...bulletHandlers((found, level) => level !== undefined && Object.assign(levels, { [level]: found })),
    ...each("sp titleStyle otherStyle", () => {
      levels = [];
    }),
    ph: ({ attributes }) => bullets.set(file.keep(placeholderKey(attributes)), levels),
    bodyStyle() {
      levels = [];
      bullets.set("body", levels);
    },
  });
  return bullets;
}
