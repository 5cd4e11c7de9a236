import pLimit from "p-limit";
import type { Store } from "./store.ts";
import { upgradeIndex } from "./upgrade-index.ts";

const LIST_PAGES_A_CALL = 25;
const PARALLEL_READS = 4;
/** A few seconds of CPU. With the file that crosses it, that is still far from the 30 s that a request has. */
const UPKEEP = { files: 300, bytes: 16 * 2 ** 20 };
/** These are compressed and must be parsed, so each of their bytes counts many times. */
const DOCUMENT = /\.(pdf|do[ct][xm]|xl[st][xm]|p(pt|ps|ot)[xm]|o[dt][tsp])$/i;
const DOCUMENT_WEIGHT = 10;
/** What a search or a listing repairs before it answers. */
export const QUICK_REPAIR = { files: 8, bytes: 2 ** 20 };

/** R2 and SQLite both order paths by their UTF-8 bytes, and JavaScript does not. */
function isAfter(path: string, other: string): boolean {
  return Buffer.compare(Buffer.from(path), Buffer.from(other)) > 0;
}

/**
 * Marks each path where the next page of the bucket and the index differ. The listing may be out of
 * date by now, which does no harm: a stale path is read again under its lock.
 */
async function comparePage(store: Store, cursor: string): Promise<void> {
  const { catalog } = store;
  const { generation } = catalog;
  const { files, next } = await store.listAfter(cursor, 1000);
  if (generation !== catalog.generation) return;
  const unmatched = new Map(files.map((file) => [file.path, file]));
  for (const known of catalog.files(cursor)) {
    const listed = unmatched.get(known.path);
    if (!listed && next !== null && isAfter(known.path, next)) break;
    if (listed?.md5 !== known.md5 || listed.modifiedAt !== known.modifiedAt) catalog.markStale(known.path);
    unmatched.delete(known.path);
  }
  for (const path of unmatched.keys()) catalog.markStale(path);
  catalog.update({ cursor: next });
}

/** Stale paths that no running write is about to settle. */
function neglected(store: Store, limit: number): string[] {
  return store.catalog
    .stale()
    .map(({ path }) => path)
    .filter((path) => !store.isLocked(path))
    .take(limit)
    .toArray();
}

/** Indexes stale paths. The allowance bounds both the bytes read and the text found, and the file that crosses it is the last. */
export async function repair(store: Store, allowance: { files: number; bytes: number }): Promise<void> {
  const { catalog } = store;
  const indexedBefore = catalog.indexedCharacters;
  let bytes = 0;
  const hasRoom = (): boolean => Math.max(bytes, catalog.indexedCharacters - indexedBefore) < allowance.bytes;
  const admit = (path: string, size: number): boolean => {
    if (!hasRoom()) return false;
    bytes += size * (DOCUMENT.test(path) ? DOCUMENT_WEIGHT : 1);
    return true;
  };
  const refresh = (path: string): Promise<void> | undefined =>
    hasRoom() ? store.withLock(path, () => store.refresh(path, (size) => admit(path, size))) : undefined;
  const limit = pLimit(PARALLEL_READS);
  const outcomes = await Promise.allSettled(
    neglected(store, allowance.files).map((path) => limit(refresh, path)),
  );
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

export async function reconcile(store: Store): Promise<{ done: boolean }> {
  const { catalog } = store;
  for (let pages = 0; pages < LIST_PAGES_A_CALL && catalog.state.cursor !== null; pages++) {
    await comparePage(store, catalog.state.cursor);
  }
  if (neglected(store, 1).length === 0) await upgradeIndex(store);
  await repair(store, UPKEEP);
  const { cursor, upgradedTo } = catalog.state;
  const done = cursor === null && upgradedTo === null && neglected(store, 1).length === 0;
  if (done) catalog.update({ fill: "complete", cursor: "" });
  return { done };
}
