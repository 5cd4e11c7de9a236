import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { basename } from "node:path";
import { workspacePath } from "../../client/routes.ts";
import type { SyncRecord } from "../../client/types.ts";
import { sha256 } from "../../core/hash.ts";
import { Refusal } from "../../core/refusal.ts";

const BY_PLACE = "folder:";

function askGit(folder: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync("git", ["-C", folder, ...args], { encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** The same for HTTPS and SSH, with or without a token, a port or `.git`. */
function repositoryName(remote: string): string {
  return remote
    .toLowerCase()
    .replace(/^\w+:\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?/, "$1")
    .replace(/^(?:[^/]*@)?([^/:]+):\/?/, "$1/")
    .replace(/(\.git)?\/*$/, "");
}

/** Who syncs to `to`: a given name, else a folder of a repository wherever it is checked out, else a place on a disk. */
export function sourceOf(folder: string, to: string, name?: string): string {
  const idOf = (...parts: string[]): string =>
    sha256(JSON.stringify([...parts, workspacePath(to)])).slice(0, 24);
  if (name?.trim() === "") throw new Refusal("invalid_input", "--source is empty. Give the folder a name.");
  if (name) return `name:${idOf(name.trim())}`;
  const remote = askGit(folder, "config", "--local", "--get", "remote.origin.url");
  const place = realpathSync(folder);
  if (!remote) return `${BY_PLACE}${idOf(basename(place))}:${idOf(hostname(), place)}`;
  return `git:${idOf(repositoryName(remote), workspacePath(askGit(folder, "rev-parse", "--show-prefix") ?? ""))}`;
}

/**
 * The paths whose records are this folder's. A folder that is known only by its place may have been moved
 * or copied, so it is also recognised by its files. `local` has the MD5 of each.
 */
export function ownPaths(source: string, records: SyncRecord[], local: Map<string, string>): Set<string> {
  const bySource = Map.groupBy(records, (record) => record.source);
  const own = bySource.get(source);
  if (own) return new Set(own.map(({ path }) => path));
  for (const [other, theirs] of bySource) {
    const shared = theirs.filter(({ path }) => local.has(path));
    const same = shared.filter(({ path, md5 }) => local.get(path) === md5).length;
    const isCopy =
      shared.length * 2 > local.size && shared.length * 2 >= theirs.length && same * 2 >= local.size;
    if (!other.startsWith(BY_PLACE) || !isCopy) continue;
    // With another name, or files of its own, it may be a sibling from one template, and must not delete what it lacks.
    const isSame = source.split(":")[1] === other.split(":")[1] && shared.length === local.size;
    return new Set((isSame ? theirs : shared).map(({ path }) => path));
  }
  return new Set();
}
