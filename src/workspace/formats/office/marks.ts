// How plain text shows what a reader sees. Every format writes these alike.

/** What changes the meaning of a run of text. Bold, italics and colour do not. */
export interface Look {
  isStruck?: boolean;
  isHidden?: boolean;
  /** Above zero for a superscript, and below for a subscript. */
  rise?: number;
}

const LEVEL = "0123456789+-−=()";
const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾";
const LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎";
/** These read the same on the line, where a search finds them. */
const ALWAYS_RAISED = /^(st|nd|rd|th|er|re|ème|e|[®™©°*†‡])$/;
const MAX_NAME_CHARACTERS = 100;

export function oneLine(text: string): string {
  return text.replace(/[\t\r\n]+/g, " ").trim();
}

/** Changes the text between the spaces at its ends. */
function withinSpaces(text: string, change: (core: string) => string): string {
  const core = text.trim();
  if (!core) return text;
  const start = text.length - text.trimStart().length;
  return text.slice(0, start) + change(core) + text.slice(start + core.length);
}

function shifted(text: string, rise: number): string {
  if (rise > 0 && ALWAYS_RAISED.test(text)) return text;
  if (!/^[\d+\-−=()]{1,20}$/.test(text)) return `${rise > 0 ? "^" : "_"}(${text})`;
  return text.replace(/./g, (sign) => (rise > 0 ? RAISED : LOWERED).charAt(LEVEL.indexOf(sign)));
}

export function withLook(text: string, { isStruck, isHidden, rise }: Look): string {
  if (!isStruck && !isHidden && !rise) return text;
  return withinSpaces(text, (core) => {
    const placed = rise ? shifted(core, rise) : core;
    const struck = isStruck ? `~~${placed}~~` : placed;
    return isHidden ? mark("hidden", struck) : struck;
  });
}

/** `[picture]`, or `[picture: A map]`. */
export function mark(kind: string, text = ""): string {
  return text.trim() ? `[${kind}: ${oneLine(text)}]` : `[${kind}]`;
}

export function comment(author: string | undefined, text: string): string {
  return mark(author?.trim() ? `comment by ${shortName(author)}` : "comment", text);
}

export function link(text: string, address: string | undefined): string {
  if (!address || address.startsWith("#")) return text;
  const isShown = [address, address.replace(/^mailto:|\/$/, "")].includes(text.trim());
  return isShown
    ? text
    : withinSpaces(text, (core) => `[${core}](${oneLine(address).replaceAll(" ", "%20")})`);
}

export function heading(level: number, text: string): string {
  return `${"#".repeat(Math.min(level, 6))} ${oneLine(text)}`;
}

export function tickBox(isTicked: boolean): string {
  return isTicked ? "☒" : "☐";
}

function shortName(name = ""): string {
  return oneLine(name.slice(0, MAX_NAME_CHARACTERS));
}

export function placeName(kind: "sheet" | "slide", name: string, isHidden: boolean): string {
  return `${kind} ${shortName(name)}${isHidden ? " (hidden)" : ""}`;
}

/** A header or footer with only a page's number says nothing where there are no pages. */
export function saysSomething(text: string): boolean {
  return (
    text.length > 100 ||
    !/^-? ?(page ?)?\d{0,3} ?(of|\/)? ?\d{0,3} ?-?$/i.test(text.replace(/\s+/g, " ").trim())
  );
}
