import { audienceOfRequest } from "../core/audience.ts";
import { foldersOfAction, warnsOfRestrictedFolder } from "../gate/restricted.ts";
import { actionRows } from "../gate/store.ts";
import type { TeamContext } from "../runtime/context.ts";
import { listRestrictions, restrictionsOver } from "../runtime/restrictions.ts";
import type { Task } from "../runtime/tables/tasks.ts";
import { findTask } from "../runtime/tasks.ts";
import { showingOfFolders } from "../slack/api/folder-audience.ts";
import { noteFoldersRead } from "../slack/api/private-answer.ts";

/** A message's tag begins with the id of the task that it answers, or of the action that it shows or was posted by. */
function foldersBehind(team: TeamContext, tag: string): string[] {
  const [id = "", part] = tag.split("/");
  const action = actionRows.find(team, { id });
  if (!action) return findTask(team, id)?.foldersRead ?? [];
  // A person was warned, and chose to publish it.
  return part === "post" && warnsOfRestrictedFolder(action.preview) ? [] : foldersOfAction(action);
}

/** A task that is given an earlier message of Oski's has read the restricted folders which that rests on. */
export async function mayPassOn(team: TeamContext, task: Task, tag: string): Promise<boolean> {
  if (listRestrictions(team).length === 0) return true;
  const folders = restrictionsOver(team, foldersBehind(team, tag)).map(({ key }) => key);
  const asker = audienceOfRequest(task.requesterId, null);
  if ((await showingOfFolders(team, asker, folders)) === "none") return false;
  await noteFoldersRead(team, task.id, folders);
  return true;
}
