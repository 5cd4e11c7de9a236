import type { Catalog } from "../catalog.ts";
import { COST, type Pacer } from "../pacer.ts";
import type { FoundPassages } from "../schemas.ts";
import { isBehind } from "../search.ts";
import { type Candidate, candidatesIn } from "./candidates.ts";
import { maskKeepingLines } from "./mask.ts";
import { parseQuery, type Query } from "./query.ts";
import { coversQuery, type Match, matcherFor, rarity, WEIGHT } from "./score.ts";
import { selectPassages } from "./select.ts";
import { shortlist } from "./shortlist.ts";

/** What a passage gains from each wording but the one that it suits best. */
const AGREEMENT_WEIGHT = 0.3;
/** A good match is looked for among the best so many. */
const JUDGED = 5;

interface PassageSearch {
  catalog: Catalog;
  queries: string[];
  maxChars: number;
  inScope: (path: string) => boolean;
  secrets: readonly string[];
  pacer: Pacer;
}

type Scored = Match & { candidate: Candidate };

/** The index picks blocks, and their passages are scored here. `read` holds the blocks that other wordings have cut. */
async function rank(
  query: Query,
  { catalog, inScope, secrets, pacer }: PassageSearch,
  read: Map<number, Candidate[]>,
): Promise<{ scored: Scored[]; isGoodMatch: boolean }> {
  const { words } = catalog;
  const size = words.size();
  const terms = new Set([...query.terms, ...query.compounds.map(({ term }) => term)]);
  const rows = new Map([...terms].map((term) => [term, words.rowsWith(term)]));
  const rarityOf = (term: string): number => rarity(rows.get(term) ?? 0, size);
  const shares = new Map([...rows].map(([term, count]) => [term, count / size]));
  const blocks = await shortlist(shares, { words, inScope, pacer });
  const match = matcherFor(query, rarityOf);
  const matches: (Scored & { blockScore: number })[] = [];
  for (const block of blocks) {
    const candidates =
      read.get(block.id) ?? candidatesIn(catalog, block, (text) => maskKeepingLines(text, secrets));
    read.set(block.id, candidates);
    for (const candidate of candidates) {
      matches.push({ candidate, ...match(candidate), blockScore: block.score / (blocks[0]?.score ?? 1) });
    }
    await pacer.pace(candidates.length * COST.passage);
  }
  const best = matches.reduce((most, { score }) => Math.max(most, score), 0);
  const scored = matches
    .filter(({ score }) => score > 0)
    .map((one) => ({ ...one, score: one.score / best + WEIGHT.block * one.blockScore }))
    .sort((a, b) => b.score - a.score);
  return {
    scored,
    isGoodMatch: scored
      .slice(0, JUDGED)
      .map((one) => coversQuery(query, one, rarityOf))
      .some(Boolean),
  };
}

export async function findPassages(search: PassageSearch): Promise<FoundPassages> {
  const { catalog, pacer } = search;
  const wasBehind = catalog.state.upgradedTo !== null || (await isBehind(search));
  const read = new Map<number, Candidate[]>();
  const scores = new Map<Candidate, number>();
  let isGoodMatch = false;
  for (const wording of new Set(search.queries)) {
    const ranking = await rank(parseQuery(wording), search, read);
    isGoodMatch ||= ranking.isGoodMatch;
    for (const { candidate, score } of ranking.scored) {
      const other = scores.get(candidate) ?? 0;
      scores.set(candidate, Math.max(score, other) + AGREEMENT_WEIGHT * Math.min(score, other));
    }
  }
  const note = pacer.exhausted
    ? "The search is incomplete: it reached its limit of work. Use a simpler glob."
    : wasBehind &&
      "The search is incomplete: some files are still being indexed. A search by pattern may find more.";
  return { passages: selectPassages(scores, search.maxChars), isGoodMatch, ...(note && { note }) };
}
