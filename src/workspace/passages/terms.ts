import { stemmer } from "stemmer";
import { STOP_WORDS } from "./stop-words.ts";

/** Korean has spaces, but joins its particles to the word before them. */
export const UNSPACED =
  /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+)/u;
/** A word, a number such as 1,200, or a compound such as mid-year, d2.xlarge or C++. */
const WORD = /[\p{L}\p{N}\p{M}]+(?:(?:[-‐_.&'’]|(?<=\d),(?=\d{3}\b))[\p{L}\p{N}\p{M}]+)*(?:\+\+|#(?!\w))?/gu;
/** Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel marks, all of which people leave out. */
const ACCENT = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|\u0640/g;
const INVISIBLE = /\u00ad|\u200b|\u200c|\u200d|\u2060|\\(?=[-_.+#&])/g;
const ADDRESS =
  /\]\([^()\s]{0,2000}\)|https?:\/\/[^\s"<>)]+|\{%[^{}]{0,500}%\}|<\/?(?:a|br|div|img|span)\b[^<>]{0,2000}>/g;
const TERM_CHARACTERS = 48;
/** A longer match is a slice that would keep its whole block in memory. */
const CACHED_CHARACTERS = 12;
const CACHED_WORDS = 20_000;

const cache = new Map<string, string[]>();

/** A link's address and a template's tags are not what a text says. */
export function withoutMarkup(text: string): string {
  return text.replace(ADDRESS, " ");
}

export function fold(word: string): string {
  return word.toLowerCase().normalize("NFD").replace(ACCENT, "").normalize("NFC").replaceAll("ß", "ss");
}

/** Full-width forms and ligatures become plain letters, and a script without spaces stands apart from others. */
export function wordsOf(text: string): string[] {
  const plain = text.replace(INVISIBLE, "").normalize("NFKC");
  return (UNSPACED.test(plain) ? plain.split(UNSPACED).join(" ") : plain).match(WORD) ?? [];
}

export function stem(word: string): string {
  return stemmer(fold(word.slice(0, TERM_CHARACTERS)));
}

/** "mid-year" has two parts, and a number is one however it is written. */
export function partsOf(word: string): string[] {
  if (/^[\d,]+(\.\d+)?$/.test(word)) return [word.replace(/,|\.00$/g, "")];
  if (/n['’]t$/i.test(word)) return [];
  return word
    .replace(/['’](s|re|ve|ll|d|m)$|,/gi, "")
    .split(/[-‐_.&'’]/)
    .filter(Boolean);
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word.toLowerCase()) && !/^[A-Z]{2,}$/.test(word);
}

/** Overlapping pairs of characters find a word wherever it begins, with no dictionary. */
export function pairsOf(word: string): string[] {
  const characters = [...word];
  return characters.length === 1 ? characters : characters.slice(1).map((next, at) => characters[at] + next);
}

function termsOfWord(word: string): string[] {
  if (UNSPACED.test(word)) return [...pairsOf(word), ...(word.match(/\p{sc=Han}/gu) ?? [])];
  const parts = partsOf(word);
  const terms = parts.filter((part) => !isStopWord(part)).map(stem);
  return parts.length > 1 ? [...terms, stem(parts.join(""))] : terms;
}

/** What the index knows a text by. A compound gives its parts, and then itself as one word. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const word of wordsOf(withoutMarkup(text))) {
    let own = cache.get(word);
    if (!own) {
      own = termsOfWord(word);
      if (cache.size === CACHED_WORDS) cache.clear();
      if (word.length <= CACHED_CHARACTERS) cache.set(word, own);
    }
    for (const term of own) terms.push(term);
  }
  return terms;
}

/** A title is short, so it can afford each two neighbours as one word too: "Time sheets" is found by "timesheet". */
export function termsOfTitle(title: string): string[] {
  const words = wordsOf(withoutMarkup(title)).flatMap(partsOf);
  const joined = words.flatMap((word, at) => {
    const next = words[at + 1];
    return next && !isStopWord(word) && !isStopWord(next) ? [stem(word + next)] : [];
  });
  const terms = termsOf(title);
  return [...terms, ...joined.filter((term) => !terms.includes(term))];
}

/** The folders, the name and its ending, with "TravelPolicy2027" also as three words. */
export function termsOfPath(path: string): string[] {
  const spaced = path.normalize("NFC").replace(/[-_./]/g, " ");
  const split = spaced.replace(/(?<=\p{Ll})(?=\p{Lu}|\d)|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ");
  return [...new Set([...termsOfTitle(split), ...termsOf(spaced)])];
}
