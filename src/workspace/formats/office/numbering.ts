import { roman } from "../roman.ts";

export const MAX_LEVEL = 9;
const MAX_SPELLED = 3999;
const LATIN = "abcdefghijklmnopqrstuvwxyz";
const RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя";
const ORDINAL_ENDS: Record<string, string> = { one: "st", two: "nd", few: "rd" };
const CARDINALS = "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve".split(" ");
const ORDINALS = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth".split(
  " ",
);

/** After z come aa, bb and cc. */
const letters = (alphabet: string) => (number: number) =>
  alphabet.charAt((number - 1) % alphabet.length).repeat(Math.ceil(number / alphabet.length));

/** After z come aa, ab and ac. */
function columnLetters(number: number): string {
  return number < 1 ? "" : columnLetters(Math.floor((number - 1) / 26)) + LATIN.charAt((number - 1) % 26);
}

function chinese(number: number): string | undefined {
  const digit = (value: number): string => "一二三四五六七八九".charAt(value - 1);
  if (number > 99) return undefined;
  return (number > 19 ? digit(Math.floor(number / 10)) : "") + (number > 9 ? "十" : "") + digit(number % 10);
}

type Spell = (number: number) => string | undefined;

const upper =
  (spell: Spell): Spell =>
  (number) =>
    spell(number)?.toUpperCase();

/** Each with its names in Word, PowerPoint and OpenDocument. */
const FORMATS: [names: RegExp, spell: Spell][] = [
  [/^(none|)$/, () => ""],
  [/^(lowerLetter|alphaLc)$/, letters(LATIN)],
  [/^(upperLetter|alphaUc)$/, upper(letters(LATIN))],
  [/^a$/, columnLetters],
  [/^A$/, upper(columnLetters)],
  [/^(lowerRoman|romanLc|i)$/, roman],
  [/^(upperRoman|romanUc|I)$/, upper(roman)],
  [/^(decimalZero|01,)/, (number) => String(number).padStart(2, "0")],
  [
    /^(ordinal$|1st)/,
    (number) =>
      number + (ORDINAL_ENDS[new Intl.PluralRules("en", { type: "ordinal" }).select(number)] ?? "th"),
  ],
  [/^(cardinalText|One)/, (number) => CARDINALS[number - 1]],
  [/^(ordinalText|First)/, (number) => ORDINALS[number - 1]],
  [/^(russianLower|а,)/, letters(RUSSIAN)],
  [/^(russianUpper|А,)/, upper(letters(RUSSIAN))],
  [/^((chinese|japanese|taiwanese)Counting|一,)/, chinese],
  [
    /^(decimalEnclosedCircle|circleNum|①,)/,
    (number) => (number > 20 ? undefined : String.fromCharCode(0x245f + number)),
  ],
];

/** Any other format, and a number beyond a format's range, is written in digits. */
export function formatNumber(number: number, format: string): string {
  const spell = number >= 1 && number <= MAX_SPELLED && FORMATS.find(([names]) => names.test(format))?.[1];
  return (spell ? spell(number) : undefined) ?? String(number);
}

export interface ListLevel {
  start: number;
  format: string;
  /** As in `%1.%2)`, where `%1` stands for the number at the top level. A bullet's has no number. */
  pattern: string;
  /** Only an item above this level restarts the count. By default, any item above this one does. */
  restartsBelow?: number;
  /** Every number in the label is in digits. */
  isLegal?: boolean;
}

export type ListLevels = (ListLevel | undefined)[];

/** The running numbers of one list. */
export class ListCounter {
  readonly #numbers: (number | undefined)[] = [];

  /** Counts an item, or gives it the number `startAt`, and returns its label. Levels begin at 0. */
  next(levels: ListLevels, level: number, startAt?: number): string {
    const numbers = this.#numbers;
    const startOf = (at: number): number => levels[at]?.start ?? 1;
    for (let at = 0; at <= MAX_LEVEL; at++) {
      if (at < level) numbers[at] ??= startOf(at);
      else if (at === level) numbers[at] = startAt ?? (numbers[at] ?? startOf(at) - 1) + 1;
      else if (level < (levels[at]?.restartsBelow ?? at)) numbers[at] = undefined;
    }
    const { pattern = "-", isLegal } = levels[level] ?? {};
    return pattern.slice(0, 200).replace(/%(10|[1-9])/g, (_, digits: string) => {
      const at = Number(digits) - 1;
      return formatNumber(numbers[at] ?? startOf(at), isLegal ? "1" : (levels[at]?.format ?? "1"));
    });
  }
}

export function listItem(level: number, label: string, text: string): string {
  return label ? `${"  ".repeat(level)}${label} ${text.trimStart()}` : text;
}
