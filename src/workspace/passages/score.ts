import type { Candidate } from "./candidates.ts";
import type { Query } from "./query.ts";

/** BM25's two constants, and the number of terms in a usual passage. */
const BM25 = { saturation: 1.5, lengthEffect: 0.3, usualTerms: 80 };
/** A term in one of these counts as this many in the passage's own text. */
export const WEIGHT = {
  headings: 1,
  title: 1.5,
  path: 1.5,
  together: 0.3,
  identifier: 0.5,
  frontMatter: 0.6,
  block: 0.5,
};

export interface Match {
  score: number;
  /** The query's terms that the passage has, or the headings and the name above it. */
  found: string[];
}

/** How much a term says, from the number of blocks that have it. */
export function rarity(rows: number, size: number): number {
  // One that no block has counts as the rarest that can be, so a hidden file's words are not told from absent ones.
  const having = Math.max(rows, 1);
  return Math.log(1 + (Math.max(size, having) - having + 0.5) / (having + 0.5));
}

function standTogether(terms: string[], one: string, other: string): boolean {
  for (let at = terms.indexOf(one); at !== -1; at = terms.indexOf(one, at + 1)) {
    if (terms[at + 1] === other || terms[at + 2] === other || terms[at - 1] === other) return true;
  }
  return false;
}

function frequency(candidate: Candidate, forms: string[]): number {
  const { body, kind } = candidate;
  let count = 0;
  for (const form of forms) {
    let own = 0;
    for (let at = body.indexOf(form); at !== -1; at = body.indexOf(form, at + 1)) own++;
    count = Math.max(count, own);
  }
  // A word that fills a column says no more than it does once.
  if (kind === "rows") count = Math.min(count, 1);
  let sum = count / (1 - BM25.lengthEffect + (BM25.lengthEffect * body.length) / BM25.usualTerms);
  for (const field of ["headings", "title", "path"] as const) {
    if (forms.some((form) => candidate[field].includes(form))) sum += WEIGHT[field];
  }
  return sum;
}

/** BM25 over a passage and what stands above it, with more for words that stand together as they do in the query. */
export function matcherFor(
  query: Query,
  rarityOf: (term: string) => number,
): (candidate: Candidate) => Match {
  const wanted = [...new Set(query.terms)].map((term) => {
    const compounds = query.compounds.filter(({ parts }) => parts.includes(term));
    return { term, forms: [term, ...compounds.map((compound) => compound.term)] };
  });
  const identifiers = query.compounds.filter(({ isTyped }) => isTyped);
  const saturated = (count: number): number => count / (count + BM25.saturation);
  return (candidate) => {
    const found: string[] = [];
    let score = 0;
    for (const { term, forms } of wanted) {
      const count = frequency(candidate, forms);
      if (count > 0) found.push(term);
      score += rarityOf(term) * saturated(count);
    }
    for (const { term } of identifiers) {
      score += WEIGHT.identifier * rarityOf(term) * saturated(frequency(candidate, [term]));
    }
    const fields = [candidate.body, candidate.headings, candidate.title];
    for (const [at, term] of query.terms.entries()) {
      const next = query.terms[at + 1];
      if (next && found.includes(next) && fields.some((terms) => standTogether(terms, term, next))) {
        score += WEIGHT.together * Math.min(rarityOf(term), rarityOf(next));
      }
    }
    return { score: candidate.kind === "front matter" ? score * WEIGHT.frontMatter : score, found };
  };
}

const GOOD_SHARE = 0.3;

/** Whether a passage has enough of what was asked, by weight, to be worth showing unasked. */
export function coversQuery(query: Query, { found }: Match, rarityOf: (term: string) => number): boolean {
  const terms = [...new Set(query.terms)];
  const weigh = (some: string[]): number => some.reduce((sum, term) => sum + rarityOf(term), 0);
  if (query.isSmallTalk || found.length < Math.min(2, terms.length)) return false;
  return found.length >= 4 || weigh(found) >= GOOD_SHARE * weigh(terms);
}
