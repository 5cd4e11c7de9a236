import { OskiError } from "../../client/errors.ts";
import type { Files } from "../../client/files.ts";
import { workspacePath } from "../../client/routes.ts";
import { Refusal } from "../../core/refusal.ts";
import { type Checkout, withoutStamp } from "./checkout.ts";
import { compare, type Move, type Sides } from "./compare.ts";
import type { Scan } from "./scan.ts";
import { howToClaim, ownerOf } from "./source.ts";
import {
  forEachFile,
  hashFiles,
  isWithin,
  newReport,
  type Report,
  type TransferOptions,
  upload,
} from "./transfer.ts";

export interface SyncOptions extends TransferOptions {
  delete?: boolean;
  /** Files or folders, by their paths in Oski, where a difference is settled for that side. */
  keepLocal?: string[];
  keepOski?: string[];
}

interface Folder {
  to: string;
  source: string;
  /** As given with `--source`. */
  name?: string;
  checkout: Checkout;
}

/** In place of an MD5: a sync knew the path, and left no file there. */
const NO_FILE = "none";

function foldersOf(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}

/** The side that the most exact of the given paths names. */
function chosenSide(
  path: string,
  { keepLocal = [], keepOski = [] }: SyncOptions,
): "local" | "oski" | undefined {
  const [local = 0, oski = 0] = [keepLocal, keepOski].map((names) =>
    Math.max(
      0,
      ...names.filter((name) => isWithin(path, name)).map((name) => workspacePath(name).length + 1),
    ),
  );
  if (local > oski) return "local";
  return oski > 0 ? "oski" : undefined;
}

/** A mistyped path would leave its file to the other side, or to a wider choice, without a word. */
function requireChoicesExist(
  paths: string[],
  { keepLocal = [], keepOski = [] }: SyncOptions,
  to: string,
): void {
  const unknown = [...keepLocal, ...keepOski].find((name) => !paths.some((path) => isWithin(path, name)));
  if (unknown === undefined) return;
  throw new Refusal(
    "invalid_input",
    `This sync has no file or folder ${unknown}, so nothing was changed. Give its path in Oski, such as ${paths[0] ?? to}.`,
  );
}

/** What to do, and the record to save if that changes no file: an MD5, or null to forget the path. */
function plan(path: string, sides: Sides, options: SyncOptions): Move & { record?: string | null } {
  const { local, synced, isOwn } = sides;
  const move = compare(sides, options.delete === true);
  const side = chosenSide(path, options);
  if (move.kind === "forget") return { ...move, record: null };
  if (move.kind === "unchanged")
    return isOwn || synced === undefined || side === "local" ? { ...move, record: local } : move;
  if ("reason" in move && side === "local") return { kind: local ? "upload" : "delete" };
  if (move.kind === "conflict" && side === "oski")
    return local
      ? { kind: "stays", reason: "Oski's was chosen", record: local }
      : { kind: "extra", record: null };
  return isOwn ? { ...move, record: synced } : move;
}

/** Brings Oski's folder `to` in step with the folder that was scanned, comparing both with the last sync. */
export async function sync(
  files: Files,
  scan: Scan,
  { to, source: given, name, checkout, ...options }: SyncOptions & Folder,
): Promise<Report> {
  if (options.delete && scan.files.length === 0) {
    throw new Refusal(
      "invalid_input",
      "The folder has nothing to upload, so --delete is refused. Use files rm.",
    );
  }
  const report = newReport(scan, options);
  const [listed, recorded] = await Promise.all([files.list(), files.syncRecords(to)]);
  const stored = new Map(
    listed.filter(({ path }) => isWithin(path, to)).map(({ path, md5 }) => [workspacePath(path), md5]),
  );
  const lastSources = new Map(recorded.map(({ path, source }) => [path, source]));
  const synced = recorded
    .filter(({ md5 }) => md5 !== NO_FILE)
    .map((record) => ({ ...record, source: withoutStamp(record.source) }));
  const records = new Map(synced.map((record) => [record.path, record]));
  const local = await hashFiles(scan.files, report);
  const owner = ownerOf(given, name, synced, local);
  // A folder that has moved takes its records along.
  const self = name ? owner : given;
  const source = checkout.stamp + self;
  const own = new Set(synced.filter((record) => record.source === owner).map(({ path }) => path));
  const unrecorded = [...stored].filter(
    ([path, md5]) => !records.has(path) && (local.get(path) ?? md5) !== md5,
  );
  for (const earlier of await files.earlierUploads(unrecorded.map(([path]) => path))) {
    // With no source yet, so that it is saved as this one's.
    records.set(earlier.path, { ...earlier, source: "" });
    own.add(earlier.path);
  }

  // What was left out is still in the folder, so its copy stays.
  const omitted = new Set([...report.leftOut, ...report.failed].map(({ path }) => workspacePath(path)));
  const isOmitted = (path: string): boolean => [path, ...foldersOf(path)].some((one) => omitted.has(one));
  const changes = { upload: new Set<string>(), delete: new Set<string>() };
  const toRecord: { path: string; md5: string | null }[] = [];
  const paths = new Set([...local.keys(), ...stored.keys(), ...own]);
  requireChoicesExist([...paths], options, to);
  for (const path of paths) {
    if (!local.has(path) && isOmitted(path)) continue;
    const known = records.get(path);
    const last = lastSources.get(path) ?? "";
    const sides = {
      local: local.get(path),
      oski: stored.get(path),
      synced: known?.md5,
      isOwn: own.has(path),
      advice: known && howToClaim(known.source),
      isBehind: () => withoutStamp(last) === owner && checkout.lacks(last),
    };
    const move = plan(path, sides, options);
    if (move.record !== undefined && (move.record !== known?.md5 || known.source !== self))
      toRecord.push({ path, md5: move.record });
    if (move.kind === "upload" || move.kind === "delete") changes[move.kind].add(path);
    else if (move.kind === "unchanged") report.unchanged++;
    else if (move.kind === "extra") report.extra.push(path);
    else if (move.kind === "stays") report.changedInOski.push({ path, reason: move.reason });
    else if (move.kind === "conflict") report.conflicts.push({ path, reason: move.reason });
  }
  if (!report.dryRun) await files.saveSyncRecords(source, toRecord);

  /** Oski checks the file again as it changes it, so a write that landed since the listing is not lost. */
  const guard = (path: string) => ({ expect: stored.get(path) ?? null, source });
  const unlessChanged = async <Result>(
    path: string,
    change: Promise<Result>,
  ): Promise<Result | undefined> => {
    try {
      return await change;
    } catch (error) {
      if (!(error instanceof OskiError && error.code === "conflict")) throw error;
      report.conflicts.push({ path, reason: "changed in Oski during this sync" });
    }
  };
  const changed = scan.files.filter(({ path }) => changes.upload.has(path));
  await upload(changed, report, options, (path, content) =>
    unlessChanged(path, files.put(path, content, guard(path))),
  );

  // A file that failed may be the new name of one that is about to go.
  if (report.failed.length > 0) return { ...report, extra: [...report.extra, ...changes.delete] };
  // So may one that is new, and was held back.
  const secrets = report.leftOut.filter(
    ({ path, reason }) => reason === "likely secret" && !lastSources.has(path),
  );
  const [unsent] = [...secrets, ...report.conflicts.filter(({ path }) => !own.has(path))];
  const held = [...changes.delete].filter((path) => unsent && chosenSide(path, options) !== "local");
  const toForget = held.filter((path) => chosenSide(path, options) === "oski");
  for (const path of held) {
    changes.delete.delete(path);
    if (toForget.includes(path)) report.extra.push(path);
    else
      report.conflicts.push({
        path,
        reason: `deleted here, or renamed to ${unsent?.path}, which was not sent`,
      });
  }
  const doomed = [...changes.delete].map((path) => ({ path }));
  await forEachFile(doomed, report.failed, options.onProgress, async ({ path }) => {
    if (
      report.dryRun ||
      (await unlessChanged(
        path,
        files.delete(path, guard(path)).then(() => true),
      ))
    )
      report.deleted.push(path);
  });
  report.deleted.sort();
  // A secret is new only once, and a checkout that is behind must not bring back what was deleted.
  const mayBeRenamed =
    held.length > toForget.length || report.extra.some((path) => own.has(path) && !options.delete);
  const withNoFile = [
    ...(mayBeRenamed ? [] : secrets.map(({ path }) => path)),
    ...(checkout.stamp ? report.deleted : []),
  ];
  if (!report.dryRun)
    await files.saveSyncRecords(source, [
      ...withNoFile.map((path) => ({ path, md5: NO_FILE })),
      ...toForget.map((path) => ({ path, md5: null })),
    ]);
  return report;
}
