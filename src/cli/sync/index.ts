import { statSync } from "node:fs";
import path from "node:path";
import type { Files } from "../../client/files.ts";
import { encodePath, workspacePath } from "../../client/routes.ts";
import { Refusal } from "../../core/refusal.ts";
import { checkoutOf } from "./checkout.ts";
import { type Omission, Scan } from "./scan.ts";
import { sourceOf } from "./source.ts";
import { type SyncOptions, sync } from "./sync.ts";
import { forEachFile, isWithin, newReport, type Report, type TransferOptions, upload } from "./transfer.ts";

export { describeReport, drawProgress } from "./report.ts";
export { isWithin, type Report } from "./transfer.ts";

export interface UploadOptions extends TransferOptions {
  /** The folder in Oski. The default is the top. */
  to?: string;
  include?: string[];
}

export interface FolderOptions extends UploadOptions, SyncOptions {
  /** A name for the folder, in place of its repository or its place on the disk. */
  source?: string;
}

function isFolder(source: string): boolean {
  const found = statSync(source, { throwIfNoEntry: false });
  if (!found) throw new Refusal("not_found", `There is no file or folder ${source}`);
  return found.isDirectory();
}

/** Refuses a destination with ".." once, before any file is read. */
function checkDestination(to: string): void {
  if (workspacePath(to) !== "") encodePath(to);
}

export async function syncFolder(
  files: Files,
  folder: string,
  { to = "", ...options }: FolderOptions = {},
): Promise<Report> {
  checkDestination(to);
  if (!isFolder(folder)) throw new Refusal("invalid_input", `${folder} is a file. Use files put.`);
  const scan = new Scan(options.include);
  scan.addFolder(folder, to);
  return sync(files, scan, {
    ...options,
    to,
    source: sourceOf(folder, to, options.source),
    name: options.source,
    checkout: checkoutOf(folder),
  });
}

/** As `cp -r` does: each file or folder keeps its last name, and "." stands for a folder's contents. */
export async function putFiles(
  files: Files,
  sources: string[],
  { to = "", as, ...options }: UploadOptions & { as?: string },
): Promise<Report> {
  if (as !== undefined && sources.length > 1) {
    throw new Refusal("invalid_input", "--as names one file or folder. For several, use --to.");
  }
  const scan = new Scan(options.include);
  for (const source of sources) {
    const destination = `${to}/${as ?? path.basename(source).replace(/^\.\.$/, "")}`;
    checkDestination(destination);
    if (isFolder(source)) scan.addFolder(source, destination);
    else scan.addFile(source, destination);
  }
  const report = newReport(scan, options);
  await upload(scan.files, report, options, (path, content) => files.put(path, content));
  return report;
}

/** Checks every name before it deletes any, since the API calls deleting a missing file a success. */
export async function removeFiles(
  files: Files,
  names: string[],
  isRecursive: boolean,
): Promise<{ deleted: string[]; failed: Omission[] }> {
  const stored = (await files.list()).map((file) => workspacePath(file.path));
  const matches = names.flatMap((name) => {
    if (name.trim() === "") throw new Refusal("invalid_input", "A path is empty. The top folder is /");
    const within = stored.filter((one) => isWithin(one, name));
    const exact = within.filter((one) => one === workspacePath(name));
    if (within.length === 0) throw new Refusal("not_found", `Oski has no file or folder ${name}`);
    if (!isRecursive && exact.length === 0) {
      throw new Refusal("invalid_input", `${name} is a folder. Add --recursive to delete all that is in it.`);
    }
    return isRecursive ? within : exact;
  });
  const deleted: string[] = [];
  const failed: Omission[] = [];
  const doomed = [...new Set(matches)].map((one) => ({ path: one }));
  await forEachFile(doomed, failed, undefined, async (file) => {
    await files.delete(file.path);
    deleted.push(file.path);
  });
  return { deleted: deleted.sort(), failed };
}
