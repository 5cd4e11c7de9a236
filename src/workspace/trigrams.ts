import type { RE2JS } from "re2js";

const MAX_TRIGRAMS_A_LITERAL = 24;

/** The literals that any match must hold, as re2js works them out. */
interface Prefilter {
  type: number;
  str: string;
  subs: Prefilter[];
}

const LITERAL = 1;
const ALL_OF = 2;
const ANY_OF = 3;

/** What a word processor writes in place of a typed character, and a reader cannot tell from it. */
export const LOOK_ALIKES: Record<string, string> = {
  " ": "\u00a0\u2007\u202f",
  "'": "\u2018\u2019\u201a",
  '"': "\u201c\u201d\u201e",
};

const TYPED_FORMS = new Map(
  Object.entries(LOOK_ALIKES).flatMap(([typed, forms]) => [...forms].map((form) => [form, typed] as const)),
);
const ANY_LOOK_ALIKE = new RegExp(`[${Object.values(LOOK_ALIKES).join("")}]`, "g");

function asTyped(text: string): string {
  return text.replace(ANY_LOOK_ALIKE, (form) => TYPED_FORMS.get(form) ?? form);
}

/**
 * The form that the index holds. Going down and then up joins every pair of letters that RE2 takes as
 * one (σ and ς, k and the kelvin sign), whatever their neighbours. SQLite stops reading at a NUL.
 */
export function foldCase(text: string): string {
  return asTyped(text).toLowerCase().toUpperCase().replaceAll("\0", " ");
}

function trigramsOf(literal: string): string[] {
  const letters = [...foldCase(literal)];
  const all = [...new Set(letters.slice(2).map((_, at) => letters.slice(at, at + 3).join("")))];
  const stride = Math.ceil(all.length / MAX_TRIGRAMS_A_LITERAL);
  return all.filter((_, at) => at % stride === 0).map((trigram) => `"${trigram.replaceAll('"', '""')}"`);
}

function join(terms: (string | null)[], operator: string): string | null {
  const known = terms.filter((term) => term !== null);
  return known.length > 0 ? `(${known.join(` ${operator} `)})` : null;
}

function queryOf(filter: Prefilter | null, depth: number): string | null {
  // SQLite's parser has a small stack, and leaving a condition out only lets more blocks through.
  if (!filter || depth > 8) return null;
  if (filter.type === LITERAL) return join(trigramsOf(filter.str), "AND");
  const terms = filter.subs.map((sub) => queryOf(sub, depth + 1));
  if (filter.type === ALL_OF) return join(terms, "AND");
  return filter.type === ANY_OF && !terms.includes(null) ? join(terms, "OR") : null;
}

function holds(filter: Prefilter, folded: string): boolean {
  if (filter.type === LITERAL) return folded.includes(foldCase(filter.str));
  if (filter.type === ALL_OF) return filter.subs.every((sub) => holds(sub, folded));
  return filter.type !== ANY_OF || filter.subs.some((sub) => holds(sub, folded));
}

/** Two tests that every block with a match passes, in any letter case. */
export interface Literals {
  /** For FTS5. Null if all blocks must be read. */
  trigramQuery: string | null;
  /** A block can have all of a word's trigrams without the word. This tells far sooner than the expression. */
  occurIn(text: string): boolean;
}

export function literalsOf(caseSensitive: RE2JS): Literals {
  const filter: Prefilter | null = caseSensitive.re2().prefilter;
  return { trigramQuery: queryOf(filter, 0), occurIn: (text) => !filter || holds(filter, foldCase(text)) };
}
