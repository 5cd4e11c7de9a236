import { RE2JS } from "re2js";
import { Refusal } from "../core/refusal.ts";
import { compile, Matcher } from "./matcher.ts";
import type { Pacer } from "./pacer.ts";
import { type Literals, LOOK_ALIKES, literalsOf } from "./trigrams.ts";

const MAX_QUERY_CHARACTERS = 1000;
const WORD = String.raw`\pL\pM\p{Nd}\p{Pc}`;
const SPACE = String.raw`\t-\r\x{85}\pZ`;
/** RE2's shorthands know only ASCII; ripgrep's know every script. */
const SHORTHANDS: Record<string, string> = { w: WORD, s: SPACE, d: String.raw`\p{Nd}` };
const TOKEN = /\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]|[ '"]/gs;
const NOT_LITERAL = /\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\.|\(\?P?<\w+>|\(\?[a-zA-Z-]+/gs;

function widenClass(token: string): string {
  const widened = token.replace(/\\(.)/gs, (all, letter: string) => SHORTHANDS[letter] ?? all);
  const forms = token.startsWith("[^") ? "" : Array.from(token, (typed) => LOOK_ALIKES[typed] ?? "").join("");
  return forms ? `(?:${widened}|[${forms}])` : widened;
}

function widen(query: string): string {
  const beyondAscii = /(?!\p{ASCII})\p{L}/u.test(query);
  return query.replace(TOKEN, (token: string, at: number) => {
    if (token.startsWith("[")) return widenClass(token);
    if (token.startsWith("\\Q")) {
      const closed = token.endsWith("\\E") ? token : `${token}\\E`;
      return closed.replace(/[ '"]/g, (typed) => `\\E[${typed}${LOOK_ALIKES[typed]}]\\Q`);
    }
    const letter = token.slice(-1);
    if (letter in LOOK_ALIKES) return `[${letter}${LOOK_ALIKES[letter]}]`;
    // RE2 sees no boundary beside "é". At a pattern's edge, the neighbouring character can stand in.
    if (letter === "b" && beyondAscii) {
      if (/(^|\|)(\((\?:)?)*$/.test(query.slice(0, at))) return `(?:^|[^${WORD}])`;
      if (/^\)*($|\|)/.test(query.slice(at + 2))) return `(?:$|[^${WORD}])`;
    }
    const members = SHORTHANDS[letter.toLowerCase()];
    return members ? `[${letter in SHORTHANDS ? "" : "^"}${members}]` : token;
  });
}

/** A search's regular expression, with ripgrep's smart case. */
export class Pattern {
  readonly literals: Literals;
  readonly #source: string;
  readonly #flags: number;
  readonly #pacer: Pacer;
  readonly #matchers = new Map<string, Matcher>();

  constructor(typed: string, pacer: Pacer) {
    if (typed === "")
      throw new Refusal("invalid_input", "The query is empty: give a word or a regular expression.");
    if (typed.length > MAX_QUERY_CHARACTERS) {
      throw new Refusal("too_large", `A query may be at most ${MAX_QUERY_CHARACTERS} characters long.`);
    }
    const query = typed.normalize("NFC").replace(/^\(\?i\)/, "");
    const anyCase = typed.startsWith("(?i)") || !/\p{Lu}/u.test(query.replace(NOT_LITERAL, ""));
    this.literals = literalsOf(
      compile(query, 0, "regular expression (RE2: no look-around or back-references)"),
    );
    this.#source = widen(query);
    this.#flags = anyCase ? RE2JS.CASE_INSENSITIVE : 0;
    this.#pacer = pacer;
    this.matcher(false, false);
  }

  /** Where a long line was cut, a match must leave a character over, so that "^" and "$" do not fit there. */
  matcher(cutBefore: boolean, cutAfter: boolean): Matcher {
    const source = `${cutBefore ? "." : ""}(?:${this.#source})${cutAfter ? "." : ""}`;
    const matcher =
      this.#matchers.get(source) ??
      new Matcher(compile(source, this.#flags, "regular expression"), this.#pacer);
    this.#matchers.set(source, matcher);
    return matcher;
  }
}
