// What lies over a page and is not part of its text: a form's values, links and comments.
import type { Field, Span } from "./pdf-layout.ts";

/** The part of PDF.js's untyped annotation that is read here. */
export interface Annotation {
  subtype: string;
  rect: [number, number, number, number];
  annotationFlags: number;
  hasAppearance?: boolean;
  url?: string;
  contentsObj?: { str: string };
  titleObj?: { str: string };
  overlaidText?: string;
  fieldType?: string;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  password?: boolean;
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
}

const HIDDEN_FLAGS = 2 | 32;
const FIELD_POINTS = 12;
/** Placing one takes a pass over the page's text. Those past this many are listed under it instead. */
const MAX_PLACED = 1000;
const MARKS: Record<string, string> = {
  StrikeOut: "struck out",
  Highlight: "highlight",
  Stamp: "stamp",
  Ink: "handwriting",
  FileAttachment: "attached file, not read",
};

/** A point as it lies for a reader who has turned the page by this angle. */
export function turned(x: number, y: number, degrees: number): { x: number; y: number } {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return { x: x * cos + y * sin, y: x * sin - y * cos };
}

function boxOf({ rect }: Annotation, angle: number): Record<"left" | "right" | "top" | "bottom", number> {
  const [a, b] = [turned(rect[0], rect[1], angle), turned(rect[2], rect[3], angle)];
  const [left, right] = [Math.min(a.x, b.x), Math.max(a.x, b.x)];
  return { left, right, top: Math.min(a.y, b.y), bottom: Math.max(a.y, b.y) };
}

function valueIn(field: Annotation): string {
  if (field.subtype === "FreeText") return field.contentsObj?.str ?? "";
  if (field.checkBox || field.radioButton) {
    const on = field.checkBox ? field.exportValue : field.buttonValue;
    return field.fieldValue && field.fieldValue !== "Off" && field.fieldValue === on ? "[x]" : "[ ]";
  }
  if (field.fieldType === "Sig") return "[signature field]";
  if (field.password || field.fieldType === "Btn") return "";
  return [field.fieldValue ?? []]
    .flat()
    .map((value) => field.options?.find(({ exportValue }) => exportValue === value)?.displayValue ?? value)
    .join(", ");
}

function fieldOf(annotation: Annotation, angle: number): Field {
  const { left, right, top, bottom } = boxOf(annotation, angle);
  // A tall box is written in from its top.
  const y = Math.min((top + bottom) / 2, top + FIELD_POINTS) + FIELD_POINTS / 3;
  const name = annotation.alternativeText || annotation.fieldName;
  return { text: ` ${valueIn(annotation)} `, name, left, right, y, angle, size: FIELD_POINTS };
}

/** "Name: ____ Date: ____" is one span, and each value belongs in its own blank. */
function splitAtBlanks(span: Span): Span[] {
  const width = (span.right - span.left) / span.text.length;
  return [...span.text.matchAll(/(?:[^_]|(?<!_)_{1,2}(?!_))+/g)]
    .filter(([text]) => text.trim())
    .map(({ 0: text, index }) => {
      const left = span.left + index * width;
      return { ...span, text, left, right: left + text.length * width };
    });
}

/** Writes each address after the words that it lies over, and returns those that lie over none. */
function placeLinks(links: Annotation[], spans: Span[], angle: number): string[] {
  const loose: string[] = [];
  const placed = new Map<Span, Map<number, string>>();
  for (const [at, link] of links.entries()) {
    const { left, right, top, bottom } = boxOf(link, angle);
    const isUnder = (span: Span): boolean => {
      const [middle, slack] = [span.y - span.size / 3, span.size / 3];
      return middle > top && middle < bottom && span.left < right - slack && span.right > left + slack;
    };
    const span = at < MAX_PLACED ? spans.findLast(isUnder) : undefined;
    if (!span) loose.push(`[link: ${link.url}]`);
    if (!span || span.text.includes(link.url?.replace(/^mailto:|\/$/g, "") ?? "")) continue;
    // Letters have no positions of their own, so this is the end of the nearest word.
    const guess = ((right - span.left) / (span.right - span.left)) * span.text.length;
    const ends = [...span.text.matchAll(/\S+/g)].map(({ 0: word, index }) => index + word.length);
    const end = ends.reduce((best, one) => (Math.abs(one - guess) < Math.abs(best - guess) ? one : best));
    const addresses = placed.get(span) ?? new Map<number, string>();
    placed.set(span, addresses.set(end, `${addresses.get(end) ?? ""} (${link.url})`));
  }
  for (const [span, addresses] of placed) {
    span.text = span.text.replace(/\S+/g, (word, at) => word + (addresses.get(at + word.length) ?? ""));
  }
  return loose;
}

function commentOf({ subtype, contentsObj, titleObj, overlaidText }: Annotation): string | [] {
  const said = contentsObj?.str.replace(/\s+/g, " ").trim();
  if (!said && !MARKS[subtype]) return [];
  const by = titleObj?.str ? ` by ${titleObj.str}` : "";
  const on = overlaidText ? ` on "${overlaidText}"` : "";
  return `[${MARKS[subtype] ?? "comment"}${by}${on}${said ? `: ${said}` : ""}]`;
}

export function annotate(
  text: Span[],
  annotations: Annotation[],
  angle: number,
): { spans: Span[]; fields: Field[]; notes: string[]; isDrawnOn: boolean } {
  const shown = annotations.filter((one) => !(one.annotationFlags & HIDDEN_FLAGS) && one.subtype !== "Popup");
  const {
    values = [],
    links = [],
    comments = [],
  } = Object.groupBy(shown, ({ subtype }) => {
    if (subtype === "Widget" || subtype === "FreeText") return "values";
    return subtype === "Link" ? "links" : "comments";
  });
  const fields = values.map((one) => fieldOf(one, angle)).filter((field) => field.text.trim());
  const spans = fields.length > 0 ? text.flatMap(splitAtBlanks) : text;
  const notes = [
    ...fields.splice(MAX_PLACED).map((field) => `${field.name ?? ""}:${field.text}`),
    ...placeLinks(
      links.filter(({ url }) => url),
      spans,
      angle,
    ),
    ...comments.flatMap(commentOf),
  ];
  const isDrawnOn = comments.some(({ subtype }) => subtype === "Ink" || subtype === "Stamp");
  return { spans, fields, notes, isDrawnOn };
}
