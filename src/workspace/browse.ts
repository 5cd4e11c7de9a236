import { normalizeFolder } from "./paths.ts";
import type { FileEntry } from "./schemas.ts";
import type { Store } from "./store.ts";

const PAGE_ENTRIES = 100;
/** Sorts after every name, so a folder's path with this added is past all that the folder holds. */
const LAST_NAME = "/\u{10ffff}";

export interface FolderPage {
  folders: string[];
  files: FileEntry[];
  next: string | null;
}

/** Some of the files that follow a path, in order. None means that there are no more. */
async function filesAfter(store: Store, path: string): Promise<FileEntry[]> {
  const { catalog } = store;
  if (catalog.state.fill === "complete" && catalog.stale().next().done) return catalog.fileAfter(path);
  const { files, next } = await store.listAfter(path, PAGE_ENTRIES);
  return files.length > 0 || next === null ? files : filesAfter(store, next);
}

/** One page of what lies directly in a folder. It steps over each subfolder, so their size costs nothing. */
export async function browseFolder(
  store: Store,
  folder: string,
  after: string | undefined,
  isShown: (path: string, isFolder: boolean) => boolean,
): Promise<FolderPage> {
  const normal = normalizeFolder(folder);
  const prefix = normal && `${normal}/`;
  const page: FolderPage = { folders: [], files: [], next: null };
  if (normal && !isShown(normal, true)) return page;
  let cursor = after?.startsWith(prefix) ? after : prefix;
  // The next page starts from what was shown, since a cursor must not give away a hidden name.
  let lastShown = cursor;
  let ahead: FileEntry[] = [];
  for (;;) {
    if (ahead.length === 0) ahead = await filesAfter(store, cursor);
    const file = ahead.shift();
    if (!file?.path.startsWith(prefix)) return page;
    const slash = file.path.indexOf("/", prefix.length);
    const subfolder = slash === -1 ? null : file.path.slice(0, slash);
    cursor = subfolder ? subfolder + LAST_NAME : file.path;
    if (subfolder) ahead = ahead.filter(({ path }) => !path.startsWith(`${subfolder}/`));
    if (!isShown(subfolder ?? file.path, subfolder !== null)) continue;
    if (page.folders.length + page.files.length === PAGE_ENTRIES) return { ...page, next: lastShown };
    if (subfolder) page.folders.push(subfolder);
    else page.files.push(file);
    lastShown = cursor;
  }
}
