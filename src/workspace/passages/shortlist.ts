import { COST, type Pacer } from "../pacer.ts";
import { isSheet } from "./outline.ts";
import type { RankedRow, WordIndex } from "./word-index.ts";

const BLOCKS = 40;
/** One long file, or the rows of many sheets, get more places than this only if nothing else wants them. */
const FAIR_SHARE = { file: 8, sheets: 20 };
/** Nearly always enough to fill the list, and much quicker to get than the whole ranking. */
const FIRST_ROWS = 200;
/** A term in more of the blocks than this costs much to rank by, and says little. */
const COMMON_SHARE = 0.3;

export type Listed = RankedRow & { path: string };

export interface Shortlisting {
  words: WordIndex;
  inScope: (path: string) => boolean;
  pacer: Pacer;
}

async function choose(rows: RankedRow[], { words, inScope, pacer }: Shortlisting): Promise<Listed[][]> {
  const [fair, spare]: [Listed[], Listed[]] = [[], []];
  for (const row of rows) {
    if (fair.length === BLOCKS || pacer.exhausted) break;
    if (pacer.due) await pacer.pause();
    pacer.add(COST.row);
    const path = words.pathOf(row.id);
    if (path === undefined || !inScope(path)) continue;
    const hasShare =
      fair.filter((other) => other.path === path).length >= FAIR_SHARE.file ||
      (isSheet(path) && fair.filter((other) => isSheet(other.path)).length >= FAIR_SHARE.sheets);
    if (!hasShare) fair.push({ ...row, path });
    else if (spare.length < BLOCKS) spare.push({ ...row, path });
  }
  return [fair, spare];
}

async function bestWith(terms: string[], search: Shortlisting): Promise<Listed[]> {
  if (terms.length === 0) return [];
  const first = search.words.ranked(terms, FIRST_ROWS);
  let chosen = await choose(first, search);
  if (first.length === FIRST_ROWS && chosen[0]?.length !== BLOCKS) {
    chosen = await choose(search.words.ranked(terms, -1), search);
  }
  return chosen.flat().slice(0, BLOCKS);
}

/** The blocks worth reading, best first. The scope applies before the cut, so no other file takes a place. */
export async function shortlist(shares: Map<string, number>, search: Shortlisting): Promise<Listed[]> {
  const under = (most: number): string[] =>
    [...shares].filter(([, share]) => share > 0 && share <= most).map(([term]) => term);
  const [rare, all] = [under(COMMON_SHARE), under(1)];
  const found = await bestWith(rare, search);
  return found.length === BLOCKS || rare.length === all.length ? found : bestWith(all, search);
}
