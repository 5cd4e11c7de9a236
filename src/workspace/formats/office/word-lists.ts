import { ListCounter, type ListLevel, type ListLevels, MAX_LEVEL } from "./numbering.ts";
import type { OfficeFile } from "./office-file.ts";
import { bullet } from "./symbols.ts";
import { isOn, type Properties, type Styles } from "./word-styles.ts";
import { each, type Handler, integer, skip } from "./xml.ts";

interface List {
  levels: ListLevels;
  /** The paragraph style that is tied to each level. */
  styles: (string | undefined)[];
  /** The number at which each level starts again, at its first item in this list. */
  restarts: (number | undefined)[];
  definitionId?: string;
  /** The numbering style that holds the real definition. */
  linkedStyle?: string;
  counter?: ListCounter;
}

/** Counts a paragraph, if it is an item of a list. */
export type CountItem = (paragraph: Properties) => { level: number; label: string } | undefined;

/** Word's lists point to definitions, and those that share a definition share its count. */
export async function readLists(
  file: OfficeFile,
  part: string | undefined,
  styles: Styles,
): Promise<CountItem> {
  const definitions = new Map<string | undefined, List>();
  const lists = new Map<string | undefined, List>();
  let list: List = { levels: [], styles: [], restarts: [] };
  let level: ListLevel & { font?: string } = { start: 0, format: "", pattern: "" };
  let at = 0;
  const begin =
    (all: typeof lists, key: string): Handler =>
    ({ attributes }) => {
      list = { levels: [], styles: [], restarts: [] };
      all.set(file.keep(attributes[key]), list);
    };
  const value =
    (use: (val: string) => unknown): Handler =>
    ({ attributes }) =>
      use(attributes.val ?? "");
  await file.visit(part, {
    ...each("Fallback numPicBullet", skip),
    abstractNum: begin(definitions, "abstractNumId"),
    num: begin(lists, "numId"),
    abstractNumId: value((definitionId) => Object.assign(list, { definitionId })),
    numStyleLink: value((linkedStyle) => Object.assign(list, { linkedStyle })),
    lvlOverride({ attributes }) {
      at = integer(attributes.ilvl, 0, MAX_LEVEL);
    },
    startOverride: value((val) => Object.assign(list.restarts, { [at]: integer(val, 0) })),
    lvl(element) {
      file.keep();
      at = integer(element.attributes.ilvl, 0, MAX_LEVEL);
      level = { start: 0, format: "decimal", pattern: "" };
      list.levels[at] = level;
      element.onClose = () => {
        if (level.format === "bullet") level.pattern = bullet(level.pattern, level.font);
      };
    },
    start: value((val) => Object.assign(level, { start: integer(val, 0) })),
    numFmt: ({ attributes: { val, format } }) => Object.assign(level, { format: format ?? val }),
    lvlText: value((pattern) => Object.assign(level, { pattern: file.keep(pattern, 0) })),
    lvlRestart: value((val) => Object.assign(level, { restartsBelow: integer(val, 0) })),
    isLgl: ({ attributes }) => Object.assign(level, { isLegal: isOn(attributes) }),
    rFonts: ({ attributes }) => Object.assign(level, { font: attributes.ascii }),
    pStyle: value((val) => Object.assign(list.styles, { [at]: val })),
  });
  const definitionOf = (id: string | undefined): List | undefined =>
    definitions.get(lists.get(id)?.definitionId);
  return ({ listId, listLevel, style }) => {
    const own = lists.get(listId);
    const named = definitionOf(listId);
    const definition = (named?.linkedStyle && definitionOf(styles(named.linkedStyle).listId)) || named;
    if (!listId || listId === "0") return undefined;
    if (!own || !definition) return { level: listLevel ?? 0, label: "-" };
    const level = listLevel ?? Math.max(0, style ? definition.styles.indexOf(style) : 0);
    const restart = own.restarts[level];
    own.restarts[level] = undefined;
    definition.counter ??= new ListCounter();
    const levels = Object.assign([...definition.levels], own.levels);
    return { level, label: definition.counter.next(levels, level, restart).trim() };
  };
}
