import { foldersOver } from "../core/folders.ts";
import type { TeamContext } from "../runtime/context.ts";
import { listRestrictions, restrictionsOver } from "../runtime/restrictions.ts";
import { canPostFolders } from "../slack/api/folder-audience.ts";
import { actionRows } from "./store.ts";
import type { Action, Preview } from "./tables.ts";

/** Stored previews hold these words, so they must not change. */
const WARNING = "This task has read a restricted folder, and this may show it to people who may not read it.";

export function warnsOfRestrictedFolder({ notes = [] }: Preview): boolean {
  return notes.includes(WARNING);
}

export function withRestrictedWarning(preview: Preview): Preview {
  return { ...preview, notes: [WARNING, ...(preview.notes ?? [])] };
}

/** The folders that an action may quote. One from version 0.1 has no list, but its diff is of its target. */
export function foldersOfAction({ foldersRead, preview }: Pick<Action, "foldersRead" | "preview">): string[] {
  return foldersRead ?? (preview.diff && preview.target ? [preview.target] : []);
}

/** The folders that a schedule's text may quote, by the action that made it. None once it has been published. */
export function foldersOfSchedule(team: TeamContext, { origin }: { origin: string }): string[] {
  if (listRestrictions(team).length === 0) return [];
  const action = actionRows.find(team, { id: origin });
  return action?.isPrivate && !warnsOfRestrictedFolder(action.preview) ? foldersOfAction(action) : [];
}

export type Destination = { path: string } | { channel: string };

/** Whether all who can read a destination may read these folders too. */
export async function isNoWider(team: TeamContext, folders: string[], to: Destination): Promise<boolean> {
  if ("channel" in to) return canPostFolders(team, to.channel, folders);
  const restrictions = restrictionsOver(team, folders);
  return foldersOver(restrictions, [to.path]).length === restrictions.length;
}
