// A file as a person reads it in the console: the lines that Oski reads, a page at a time.
import { md5Of } from "../core/hash.ts";
import { Refusal } from "../core/refusal.ts";
import { maskAcross, maskSecrets } from "../core/secrets.ts";
import { type Block, blocksOf } from "./blocks.ts";
import type { Description, Media } from "./formats/content.ts";
import { withFile } from "./formats/open.ts";
import { isWebPage, rendered } from "./formats/rendering.ts";
import { missingFile } from "./read.ts";
import type { FileEntry } from "./schemas.ts";
import type { Store } from "./store.ts";

const PAGE_LINES = 500;
const PAGE_CHARACTERS = 100_000;
const MAX_PLACES = 1000;

/** The page that holds `start` is shown. It runs on to `end`, by one more page at most. */
export interface Span {
  start: number;
  end: number;
}

export interface TextPage {
  kind: "text";
  firstLine: number;
  lines: string[];
  lineCount: number;
  /** Where each page or sheet of a document begins. */
  places: { name: string; line: number }[];
}

export interface FileView {
  file: FileEntry;
  content: TextPage | Media | Description;
}

async function pageOf(blocks: AsyncIterable<Block>, span: Span, secrets: string[]): Promise<TextPage> {
  const places: TextPage["places"] = [];
  // The pages on either side are kept too, since a secret, such as a private key, can begin or end there.
  const kept: { firstLine: number; lines: string[] }[] = [];
  let [lineCount, pageLines, pageCharacters, pagesPast] = [0, PAGE_LINES, 0, 0];
  for await (const block of blocks) {
    if (block.heading && block.place && places.length < MAX_PLACES)
      places.push({ name: maskSecrets(block.place, secrets), line: block.row });
    if (pagesPast > 1) {
      lineCount += block.rowCount;
      continue;
    }
    for (const line of block.text.split("\n")) {
      lineCount++;
      if (pageLines === PAGE_LINES || pageCharacters >= PAGE_CHARACTERS) {
        [pageLines, pageCharacters] = [0, 0];
        if (lineCount > span.start) pagesPast++;
        else kept.splice(0, kept.length - 1);
        if (pagesPast <= 1) kept.push({ firstLine: lineCount, lines: [] });
      }
      pageLines++;
      pageCharacters += line.length;
      if (pagesPast <= 1) kept.at(-1)?.lines.push(block.unfinished ? line : `${line}\n`);
    }
  }
  const { firstLine = 1, lines = [] } = kept.findLast((page) => page.firstLine <= span.start) ?? {};
  const from = firstLine - (kept[0]?.firstLine ?? 1);
  const masked = maskAcross(
    kept.flatMap((page) => page.lines),
    secrets,
  );
  const shown = masked.slice(from, from + Math.max(lines.length, span.end - firstLine + 1));
  return { kind: "text", firstLine, lines: shown, lineCount, places };
}

/** A file that cannot be read is described, so that its page can still offer the rest. */
export async function viewFile(store: Store, path: string, span: Span): Promise<FileView> {
  const object = await store.get(path);
  if (!object) throw missingFile(path);
  const file = { path, size: object.size, md5: md5Of(object), modifiedAt: object.uploaded.getTime() };
  try {
    const content = await withFile({ name: path, size: object.size, body: object.body }, (opened) => {
      store.requireReadable(path);
      return opened.withContent<FileView["content"]>(store.heavy, async (content) => {
        if (content.kind !== "text") return content;
        const { passages } = content;
        const seen = isWebPage(path, opened.format) ? rendered(passages, opened.pacer) : passages;
        return pageOf(blocksOf(seen), span, store.team.secrets);
      });
    });
    return { file, content };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { file, content: { kind: "description", text: error.message } };
  }
}
