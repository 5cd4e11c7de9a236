import { readFileSync, statSync } from "node:fs";
import pLimit from "p-limit";
import { OskiError } from "../../client/errors.ts";
import { workspacePath } from "../../client/routes.ts";
import { md5 } from "../../core/hash.ts";
import { LIMITS } from "../../core/limits.ts";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { holdsCredential } from "./likely-secrets.ts";
import type { LocalFile, Omission, Scan } from "./scan.ts";

const PARALLEL_REQUESTS = 16;
// An upload is held in memory, so few of the large ones go at once.
const LARGE_BYTES = 1024 * 1024;
const PARALLEL_LARGE = 2;

export interface TransferOptions {
  dryRun?: boolean;
  onProgress?: (done: number, total: number) => void;
}

export interface Report {
  dryRun: boolean;
  uploaded: string[];
  unchanged: number;
  deleted: string[];
  /** In Oski but not in the folder, and kept. */
  extra: string[];
  /** Changed or deleted in Oski alone, and left so. */
  changedInOski: Omission[];
  /** Changed on both sides. Neither was touched. */
  conflicts: Omission[];
  leftOut: Omission[];
  failed: Omission[];
  /** Uploaded, but their text cannot be read or searched. */
  warnings: Omission[];
}

export function newReport(scan: Scan, { dryRun = false }: TransferOptions): Report {
  return {
    dryRun,
    uploaded: [],
    unchanged: 0,
    deleted: [],
    extra: [],
    changedInOski: [],
    conflicts: [],
    leftOut: [...scan.leftOut],
    failed: [...scan.failed],
    warnings: [],
  };
}

function sizeOf({ source }: LocalFile): number {
  const { size } = statSync(source);
  if (size <= LIMITS.fileBytes) return size;
  throw new Refusal("too_large", `A file may be at most ${LIMITS.fileBytes / 2 ** 20} MB.`);
}

/** Each file's MD5, by its path in Oski. */
export async function hashFiles(all: LocalFile[], report: Report): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  await forEachFile(all, report.failed, undefined, async (file) => {
    sizeOf(file);
    hashes.set(file.path, md5(readFileSync(file.source)));
  });
  return hashes;
}

/** `put` gives nothing if it has reported that the file did not go. */
export async function upload(
  all: LocalFile[],
  report: Report,
  { onProgress }: TransferOptions,
  put: (path: string, content: Buffer) => Promise<{ warning?: string } | undefined>,
): Promise<void> {
  const large = pLimit(PARALLEL_LARGE);

  async function send({ source, path, isIncluded }: LocalFile): Promise<void> {
    const content = readFileSync(source);
    if (!isIncluded && holdsCredential(path, content)) {
      report.leftOut.push({ path, reason: "likely secret" });
      return;
    }
    const saved = report.dryRun ? {} : await put(path, content);
    if (saved?.warning) report.warnings.push({ path, reason: saved.warning });
    if (saved) report.uploaded.push(path);
  }

  await forEachFile(all, report.failed, onProgress, (file) =>
    sizeOf(file) > LARGE_BYTES ? large(send, file) : send(file),
  );
  report.uploaded.sort();
}

/** Whether a path is this file or lies in this folder. The empty folder is the top. */
export function isWithin(path: string, folder: string): boolean {
  const top = workspacePath(folder);
  return top === "" || `${workspacePath(path)}/`.startsWith(`${top}/`);
}

/** One file's fault does not stop the others. A fault that all would meet, such as a bad key, does. */
export async function forEachFile<File extends { path: string }>(
  all: File[],
  failed: Omission[],
  onProgress: TransferOptions["onProgress"],
  work: (file: File) => Promise<void>,
): Promise<void> {
  let done = 0;
  let fatal: unknown;
  await pLimit(PARALLEL_REQUESTS).map(all, async (file) => {
    if (fatal) return;
    try {
      await work(file);
    } catch (error) {
      const isOwnFault = !(error instanceof OskiError) || ["invalid_input", "too_large"].includes(error.code);
      if (isOwnFault) failed.push({ path: file.path, reason: messageOf(error) });
      else fatal ??= error;
    }
    onProgress?.(++done, all.length);
  });
  if (fatal) throw fatal;
}
