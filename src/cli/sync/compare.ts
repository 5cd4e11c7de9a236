/** One path's MD5 on each side, or undefined where there is no file. */
export interface Sides {
  local?: string;
  oski?: string;
  /** What its source held at the last sync. */
  synced?: string;
  /** The record is this folder's, and not another source's. */
  isOwn: boolean;
  /** What to type if the other source is this folder after all. */
  advice?: string;
  /** Whether the last sync of this path came from a commit that this checkout lacks. */
  isBehind(): boolean;
}

export type Move =
  | { kind: "upload" | "delete" | "unchanged" | "extra" | "forget" }
  /** Oski's side stays. In a conflict, the folder has a change that did not go up. */
  | { kind: "stays" | "conflict"; reason: string };

export const DELETED_IN_OSKI = "deleted in Oski";

/** For a file that the folder has. */
function comparePresent({ local, oski, synced, isOwn, advice }: Sides): Move {
  if (local === oski) return { kind: "unchanged" };
  if (oski === undefined && !isOwn) return { kind: "upload" };
  const inOski = oski === undefined ? DELETED_IN_OSKI : "changed in Oski";
  if (local === synced) return { kind: "stays", reason: inOski };
  if (synced === undefined)
    return { kind: "conflict", reason: "differs from Oski's, which no sync has recorded" };
  if (!isOwn) return { kind: "conflict", reason: `synced from another folder${advice ? `. ${advice}` : ""}` };
  return oski === synced ? { kind: "upload" } : { kind: "conflict", reason: `changed here, and ${inOski}` };
}

/** For a file that the folder does not have. */
function compareAbsent({ oski, synced, isOwn }: Sides, mayDelete: boolean): Move {
  if (oski === undefined) return { kind: "forget" };
  if (!isOwn || !mayDelete) return { kind: "extra" };
  return oski === synced
    ? { kind: "delete" }
    : { kind: "conflict", reason: "deleted here, and changed in Oski" };
}

/** What a sync does with one path. It replaces or deletes only what this folder put there. */
export function compare(sides: Sides, mayDelete: boolean): Move {
  const move = sides.local === undefined ? compareAbsent(sides, mayDelete) : comparePresent(sides);
  return (move.kind === "upload" || move.kind === "delete") && sides.isBehind()
    ? { kind: "conflict", reason: "last synced from a commit that this checkout lacks, so pull first" }
    : move;
}
