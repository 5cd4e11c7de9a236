import { maskSecrets } from "../core/secrets.ts";
import { characterStart } from "./blocks.ts";
import type { BlockRef, Catalog } from "./catalog.ts";
import { SOURCE } from "./formats/rendering.ts";
import { RESULT_BYTES } from "./limits.ts";
import type { Matcher } from "./matcher.ts";
import { COST, type Pacer } from "./pacer.ts";
import { maskPrivateKeys } from "./passages/mask.ts";
import type { Pattern } from "./pattern.ts";
import type { SearchResult } from "./schemas.ts";

/** Up to this many candidates are sorted. More are met sooner by walking all blocks in order. */
const SORTED_CANDIDATES = 1000;
const EXCERPT_CHARACTERS = 400;
const EXCERPT_LEAD_CHARACTERS = 100;
const NAMED_PROBLEMS = 5;

type SearchHit = SearchResult["results"][number];

export interface Search {
  catalog: Catalog;
  pattern: Pattern;
  inScope: (path: string) => boolean;
  maxResults: number;
  pacer: Pacer;
  /** Hears of each file that the note names. */
  onNamed?(path: string): void;
}

/** The blocks that may hold a match, in path and line order. */
function* candidates({ catalog, pattern, pacer }: Search): Generator<BlockRef> {
  const { trigramQuery } = pattern.literals;
  const ids = trigramQuery === null ? null : catalog.matchingIds(trigramQuery);
  if (ids && ids.length <= SORTED_CANDIDATES) return yield* catalog.blocksWithIds(ids);
  const wanted = new Set(ids);
  // Ids only grow, so blocks written while the search pauses are past this one and are all read.
  const lastId = ids?.at(-1) ?? 0;
  for (let page = catalog.blocksAfter("", 0); page.length > 0; ) {
    pacer.add(page.length * COST.row);
    yield* page.filter(({ id }) => id > lastId || wanted.has(id));
    const last = page.at(-1);
    page = last ? catalog.blocksAfter(last.path, last.row) : [];
  }
}

function excerpt(line: string, matcher: Matcher, cutBefore: boolean, cutAfter: boolean): string {
  const matchAt = line.length > EXCERPT_CHARACTERS ? matcher.locate(line) : 0;
  const start = characterStart(line, Math.max(0, matchAt - EXCERPT_LEAD_CHARACTERS));
  const end = characterStart(line, start + EXCERPT_CHARACTERS);
  return `${start > 0 || cutBefore ? "…" : ""}${line.slice(start, end)}${end < line.length || cutAfter ? "…" : ""}`;
}

/** Whether a file in scope may be missing from the index, or out of date in it. */
export async function isBehind({
  catalog,
  inScope,
  pacer,
}: Pick<Search, "catalog" | "inScope" | "pacer">): Promise<boolean> {
  if (catalog.state.fill !== "complete") return true;
  for (const { path } of catalog.stale()) {
    if (inScope(path)) return true;
    await pacer.pace(COST.row);
  }
  return false;
}

async function describeGaps(search: Search): Promise<{ behind: boolean; notes: string[] }> {
  const { catalog, inScope, pacer } = search;
  const behind = await isBehind(search);
  const notes = behind
    ? ["The search is incomplete: some files are still being indexed. Try again soon."]
    : [];
  let problems = 0;
  for (const { path, problem } of catalog.problems()) {
    await pacer.pace(COST.row);
    if (!inScope(path)) continue;
    if (++problems > NAMED_PROBLEMS) {
      notes.push("More files could not be searched.");
      break;
    }
    search.onNamed?.(path);
    notes.push(`"${path}" was not searched in full: ${problem}`);
  }
  return { behind, notes };
}

/** Fills `results`, and returns the reason if it stopped before the end. */
async function scan(search: Search, results: SearchHit[], roomBytes: number): Promise<string | null> {
  const { catalog, pattern, inScope, pacer } = search;
  const { generation } = catalog;
  let bytes = 0;
  for (const { id, path, row: storedRow } of candidates(search)) {
    const row = storedRow % SOURCE.firstRow;
    if (pacer.due) await pacer.pause();
    if (generation !== catalog.generation) return "The search is incomplete: the index is being rebuilt.";
    if (pacer.exhausted) {
      return "The search is incomplete: it reached its limit of work. Add plain words to the query, or a glob.";
    }
    const block = inScope(path) && catalog.block(id);
    if (!block) continue;
    pacer.add(COST.row + block.text.length);
    if (!pattern.literals.occurIn(block.text)) continue;
    const [cutBefore, cutAfter] = [block.cutBefore === 1, block.cutAfter === 1];
    const previous = results.at(-1);
    if (cutBefore && previous?.path === path && previous.line === block.line) continue;
    const matcher = pattern.matcher(cutBefore, cutAfter);
    for (const [offset, text] of maskPrivateKeys(block.text).split("\n").entries()) {
      if (pacer.due) await pacer.pause();
      if (!matcher.test(text)) continue;
      const hit: SearchHit = {
        path,
        line: block.line + offset,
        // Masked first, since a piece of a credential no longer has its shape.
        text: excerpt(maskSecrets(text), matcher, cutBefore, cutAfter),
      };
      const place = [block.place, row !== block.line && `read with start_line ${row + offset}`].filter(
        Boolean,
      );
      if (place.length > 0) hit.place = place.join(", ");
      bytes += Buffer.byteLength(JSON.stringify(hit)) + 1;
      if (results.length === search.maxResults || bytes > roomBytes) {
        return "There are more matches. Narrow the query or the glob to see them.";
      }
      results.push(hit);
    }
  }
  return null;
}

export async function runSearch(search: Search): Promise<SearchResult> {
  const { behind, notes } = await describeGaps(search);
  const results: SearchHit[] = [];
  const stopped = await scan(search, results, RESULT_BYTES - Buffer.byteLength(notes.join(" ")));
  const note = (stopped ? [stopped, ...notes] : notes).join(" ");
  return { results, truncated: behind || stopped !== null, ...(note && { note }) };
}
