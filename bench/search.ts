import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { z } from "zod";
import type { searchView } from "../src/workspace/schemas.ts";
import type { Bench } from "./support/bench.ts";
import { type Files, makeCorpus, NO_LITERAL, RARE_WORD } from "./support/corpus.ts";
import { type Figure, formatNumber, median, withinTimes } from "./support/figures.ts";
import type { Rig } from "./support/rig.ts";
import { putInBucket } from "./support/stored-state.ts";
import { interleave, pollUntil, timeMs } from "./support/timing.ts";

const MAX_RESULTS = 50;
const PATTERNS = [
  { name: "a rare word", query: RARE_WORD, hits: 5, rounds: 30 },
  { name: "a common word", query: "customer", hits: MAX_RESULTS, rounds: 15 },
  { name: "an absent word of common trigrams", query: "thenation", hits: 0, rounds: 5 },
  { name: "no literal", query: NO_LITERAL, hits: 5, rounds: 3 },
];

type Found = z.output<typeof searchView>;

interface Loaded {
  label: string;
  rig: Rig;
  folder: string;
  indexMs: number;
}

async function load(bench: Bench, files: Files): Promise<Loaded> {
  const [rig, folder] = await Promise.all([bench.start(), bench.newFolder()]);
  for (const [name, text] of files) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), text);
  }
  await putInBucket(rig, files);
  const indexMs = await timeMs(async () => {
    await rig.runtime.triggerCron();
    // An answer is marked as truncated until the index is whole.
    const isIndexed = async (): Promise<boolean> =>
      !(await rig.api<Found>(`GET /search?q=${RARE_WORD}`)).truncated;
    await pollUntil("the index", isIndexed, 500);
  });
  return { label: `${formatNumber(files.length)} files`, rig, folder, indexMs };
}

/** Oski stops at its limit of results, so ripgrep is stopped there too, as `| head` would. */
async function ripgrep(folder: string, query: string, ...flags: string[]): Promise<string[]> {
  const options = ["--no-config", "--smart-case", "--line-number", ...flags, "--regexp", query, "notes"];
  const child = spawn("rg", options, { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  await once(child, "spawn");
  let output = "";
  for await (const chunk of child.stdout) {
    output += chunk;
    if (output.split("\n").length > MAX_RESULTS) break;
  }
  child.kill();
  return output.split("\n").filter(Boolean).slice(0, MAX_RESULTS);
}

async function askOski({ rig }: Loaded, query: string): Promise<string[]> {
  const { results, truncated, note } = await rig.api<Found>(
    `GET /search?${new URLSearchParams({ q: query, max: String(MAX_RESULTS) })}`,
  );
  assert.equal(truncated, results.length === MAX_RESULTS, `${query}: ${note}`);
  return results.map((hit) => `${hit.path}:${hit.line}:${hit.text}`);
}

/** Search through the API beside ripgrep on the same files, at two sizes. */
export async function search(bench: Bench): Promise<Figure[]> {
  const corpus = makeCorpus(bench.size(20_000, 1000));
  const [small, large] = await Promise.all([
    load(bench, corpus.slice(0, corpus.length / 10)),
    load(bench, corpus),
  ]);
  const rate = (1000 * corpus.length) / large.indexMs;
  const figures: Figure[] = [{ work: `Indexing ${large.label} from R2`, value: rate, unit: "files/s" }];

  for (const { name, query, hits, rounds } of PATTERNS) {
    // This is also the warm-up.
    for (const loaded of [small, large]) {
      const expected = await ripgrep(loaded.folder, query, "--sort", "path");
      assert.equal(expected.length, hits, `The corpus has the wrong number of hits for ${query}`);
      assert.deepEqual(await askOski(loaded, query), expected);
    }
    const samples = await interleave(
      {
        small: () => timeMs(() => askOski(small, query)),
        smallRipgrep: () => timeMs(() => ripgrep(small.folder, query)),
        large: () => timeMs(() => askOski(large, query)),
        largeRipgrep: () => timeMs(() => ripgrep(large.folder, query)),
      },
      { warmUp: 0, rounds: bench.size(rounds, 2) },
    );
    const row = (
      { label }: Loaded,
      own: number[],
      beside: string,
      other: number[],
      limit: number,
    ): Figure => ({
      work: `Search for ${name}, ${label}`,
      value: median(own),
      unit: "ms",
      beside: [beside, median(other)],
      target: query === RARE_WORD ? withinTimes(limit) : undefined,
    });
    figures.push(
      row(small, samples.small, "ripgrep", samples.smallRipgrep, 0.5),
      row(large, samples.large, "ripgrep", samples.largeRipgrep, 0.5),
    );
    if (query === RARE_WORD) figures.push(row(large, samples.large, small.label, samples.small, 2));
  }
  return figures;
}
