import { folderKey, foldersOver } from "../core/folders.ts";
import { perTeam, type TeamContext } from "./context.ts";
import { rowsOf } from "./rows.ts";
import { type Restriction, restrictions } from "./tables/restrictions.ts";
import type { Task } from "./tables/tasks.ts";
import { getTask, updateTask } from "./tasks.ts";

export const restrictionRows = rowsOf(restrictions, restrictions.key);

export function listRestrictions(team: TeamContext): Restriction[] {
  return restrictionRows.all(team, {});
}

/** All that apply to any of these files or folders. */
export function restrictionsOver(team: TeamContext, paths: string[]): Restriction[] {
  return paths.length === 0 ? [] : foldersOver(listRestrictions(team), paths);
}

/** What a file is remembered by: its folder, which may be restricted later, and what restricts it now. */
export function foldersOfFiles(team: TeamContext, paths: string[]): string[] {
  const parents = paths.map((path) => folderKey(path).replace(/[^/]*\/$/, ""));
  const restricted = restrictionsOver(team, paths).map(({ key }) => key);
  return [...new Set([...parents, ...restricted])].filter(Boolean);
}

/** By task. Open folders wait here for the task's next write, so that reading them costs no row. */
const unsaved = perTeam(() => new Map<string, string[]>());

/** For a step to carry, so that a restart forgets none. */
export function unsavedFolders(team: TeamContext, taskId: string): string[] | undefined {
  const folders = unsaved(team).get(taskId);
  return folders && [...new Set(folders)];
}

export function foldersReadBy(team: TeamContext, task: Pick<Task, "id" | "foldersRead">): string[] {
  return [...new Set([...(task.foldersRead ?? []), ...(unsaved(team).get(task.id) ?? [])])];
}

export function hasReadRestricted(team: TeamContext, task: Pick<Task, "id" | "foldersRead">): boolean {
  return restrictionsOver(team, foldersReadBy(team, task)).length > 0;
}

/** For the caller to store with the task. Undefined if there is nothing new. */
export function takeFoldersRead(team: TeamContext, taskId: string): string[] | undefined {
  if (!unsaved(team).has(taskId)) return undefined;
  const folders = foldersReadBy(team, getTask(team, taskId));
  unsaved(team).delete(taskId);
  return folders;
}

/** True if any is restricted. It is then stored at once. */
export function addFoldersRead(team: TeamContext, taskId: string, folders: string[]): boolean {
  if (folders.length === 0) return false;
  unsaved(team).set(taskId, [...(unsaved(team).get(taskId) ?? []), ...folders]);
  const isRestricted = restrictionsOver(team, folders).length > 0;
  if (isRestricted) updateTask(team, taskId, { foldersRead: takeFoldersRead(team, taskId) });
  return isRestricted;
}
