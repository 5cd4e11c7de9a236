import { SMALL_TALK } from "./stop-words.ts";
import { fold, isStopWord, pairsOf, partsOf, stem, UNSPACED, withoutMarkup, wordsOf } from "./terms.ts";

/** Bounds the look-ups that one wording costs. */
const MAX_TERMS = 48;
/** Japanese writes its grammar in short runs of this script. */
const PARTICLE = /^\p{sc=Hiragana}{1,3}$/u;

/** Several words as one, such as "timesheet" for "time sheet". A text that has it has each of them. */
interface Compound {
  term: string;
  parts: string[];
  /** It was typed as one, as an identifier is. */
  isTyped: boolean;
}

export interface Query {
  /** In the order typed. */
  terms: string[];
  compounds: Compound[];
  isSmallTalk: boolean;
}

function segmentsOf(word: string): string[] {
  if (!UNSPACED.test(word)) return [word];
  const segments = new Intl.Segmenter("und", { granularity: "word" }).segment(word);
  const found = Array.from(segments, ({ segment }) => segment).filter((segment) => !PARTICLE.test(segment));
  return found.length > 0 ? found : [word];
}

function termsOfParts(parts: string[]): string[] {
  return parts.flatMap((part) => {
    if (UNSPACED.test(part)) return pairsOf(part);
    return isStopWord(part) ? [] : [stem(part)];
  });
}

function compoundsOf(words: string[][]): Compound[] {
  const compound = (parts: string[], isTyped: boolean): Compound => {
    return { term: stem(parts.join("")), parts: termsOfParts(parts), isTyped };
  };
  const typed = words.filter((parts) => parts.length > 1).map((parts) => compound(parts, true));
  const neighbours = words.slice(1).flatMap((next, at) => {
    const pair = [...(words[at] ?? []), ...next];
    // "log in" is "login", but "a part" is not "apart", and "1 200" is not a word.
    const isWord = pair.length === 2 && !isStopWord(pair[0] ?? "") && !/^\d/.test(pair.join(""));
    return isWord ? [compound(pair, false)] : [];
  });
  return [...typed, ...neighbours].slice(0, MAX_TERMS);
}

/** Reads plain words. No character is an operator, so nothing that is typed can be a syntax error. */
export function parseQuery(text: string): Query {
  const typed = wordsOf(withoutMarkup(text)).flatMap(segmentsOf);
  const isShouted = typed.length > 2 && !/\p{Ll}/u.test(text);
  const all = typed.map((word) => partsOf(isShouted ? word.toLowerCase() : word));
  const meant = all.filter((parts) => parts.join("") === "US" || !SMALL_TALK.has(fold(parts.join(""))));
  const isSmallTalk = termsOfParts(meant.flat()).length === 0;
  const words = isSmallTalk ? all : meant;
  return {
    terms: termsOfParts(words.flat()).slice(0, MAX_TERMS),
    compounds: compoundsOf(words),
    isSmallTalk,
  };
}
