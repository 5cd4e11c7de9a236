import { ListCounter, MAX_LEVEL } from "./numbering.ts";
import type { OfficeFile } from "./office-file.ts";
import { HEADING_LIST, type Style, type Styles } from "./opendocument-styles.ts";
import { type Handlers, integer, isTrue, type XmlElement } from "./xml.ts";

interface List {
  counter: ListCounter;
  style: string | undefined;
  level: number;
}

export interface Lists {
  handlers: Handlers;
  /** Counts a paragraph that begins a list's item or is a numbered heading. */
  count(paragraph: XmlElement, style: Style): { level: number; label: string };
}

const startOf = (value: string | undefined): number | undefined =>
  value === undefined ? undefined : integer(value, 0);

export function readLists(file: OfficeFile, styles: Styles): Lists {
  const headings = new ListCounter();
  const byId = new Map<string | undefined, ListCounter>();
  const latestByStyle = new Map<string | undefined, ListCounter>();
  const open = new WeakMap<XmlElement, List>();
  const counted = new WeakSet<XmlElement>();
  const listAround = (element: XmlElement): List | undefined =>
    element.parent?.parent && open.get(element.parent.parent);
  return {
    handlers: {
      list(element) {
        const {
          id,
          "style-name": style,
          "continue-list": continued,
          "continue-numbering": goesOn,
        } = element.attributes;
        const outer = listAround(element);
        if (outer)
          return void open.set(element, {
            ...outer,
            style: style ?? outer.style,
            level: Math.min(outer.level + 1, MAX_LEVEL),
          });
        const counter =
          byId.get(continued) ?? (isTrue(goesOn) ? latestByStyle.get(style) : undefined) ?? new ListCounter();
        if (id) byId.set(file.keep(id), counter);
        if (styles.lists.has(style)) latestByStyle.set(style, counter);
        open.set(element, { counter, style, level: 0 });
      },
    },
    count(paragraph, style) {
      const { name, attributes, parent: item } = paragraph;
      const list = listAround(paragraph);
      if (list && item?.name === "list-item" && !counted.has(item)) {
        counted.add(item);
        const levels =
          styles.lists.get(item.attributes["style-override"] ?? list.style ?? style.listStyle) ?? [];
        return {
          level: list.level,
          label: list.counter.next(levels, list.level, startOf(item.attributes["start-value"])).trim(),
        };
      }
      const level = integer(attributes["outline-level"], 1, MAX_LEVEL + 1) - 1;
      const levels = styles.lists.get(HEADING_LIST);
      const isNumbered =
        name === "h" && !list && style.listStyle !== "" && !isTrue(attributes["is-list-header"]);
      if (!isNumbered || !levels?.[level]) return { level: 0, label: "" };
      const restart = isTrue(attributes["restart-numbering"])
        ? (startOf(attributes["start-value"]) ?? levels[level].start)
        : undefined;
      const label = headings.next(levels, level, restart).trim();
      return { level, label: levels[level].format ? label : "" };
    },
  };
}
