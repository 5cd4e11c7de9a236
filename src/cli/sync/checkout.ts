// In a repository, a record's source begins with the commit that it was synced from: `COMMIT.TIME@`.
import { askGit } from "./source.ts";

const STAMP = /^([0-9a-f]+)\.(\d+)@/;

export interface Checkout {
  /** Empty outside git. */
  stamp: string;
  /** Whether this checkout is without the commit that a record's source names. */
  lacks(source: string): boolean;
}

export function withoutStamp(source: string): string {
  return source.replace(STAMP, "");
}

export function checkoutOf(folder: string): Checkout {
  const stamp = askGit(folder, "log", "-1", "--no-show-signature", "--format=%H.%ct@") ?? "";
  const isShallow = askGit(folder, "rev-parse", "--is-shallow-repository") === "true";
  const ancestors = new Map<string, boolean>();
  return {
    stamp,
    lacks(source) {
      const [, commit, time] = STAMP.exec(source) ?? [];
      if (!stamp || !commit) return false;
      // CI fetches one commit, so there only the dates can tell.
      if (isShallow) return Number(time) > Number(STAMP.exec(stamp)?.[2]);
      if (!ancestors.has(commit))
        ancestors.set(commit, askGit(folder, "merge-base", "--is-ancestor", commit, "HEAD") !== undefined);
      return !ancestors.get(commit);
    },
  };
}
