/**
 * The form in which folders are compared, ending in a slash. Spellings that a person's computer takes for
 * one folder have one key, so none of them slips past a restriction.
 */
export function folderKey(path: string): string {
  const segments = path.normalize("NFD").toLowerCase().toUpperCase().toLowerCase().split(/[/\\]/);
  return segments
    .map((segment) => segment.trim().normalize("NFC"))
    .map((segment) => (segment === "" || segment === "." ? "" : `${segment}/`))
    .join("");
}

/** Those of some folders that hold any of these paths. */
export function foldersOver<Folder extends { key: string }>(folders: Folder[], paths: string[]): Folder[] {
  if (folders.length === 0) return folders;
  const keys = paths.map(folderKey);
  return folders.filter((folder) => keys.some((key) => key.startsWith(folder.key)));
}
