import type { Audience } from "../core/audience.ts";
import { bucketKey, perTeam, type TeamContext } from "../runtime/context.ts";
import { keepVersion, openVersionByMd5 } from "./history/versions.ts";
import { Workspace } from "./workspace.ts";

export const workspaceOf = perTeam(
  (team) =>
    new Workspace({
      storage: team.storage,
      bucket: team.env.FILES,
      prefix: bucketKey(team, ""),
      roots: team.settings.OSKI_WORKSPACE_ROOTS,
      history: {
        keep: (path, object, change) => keepVersion(team, path, object, change),
        open: (path, md5) => openVersionByMd5(team, path, md5),
      },
    }),
);

type Read = "read" | "list" | "search" | "current" | "get" | "manifest" | "paths";

/** The one way to read the team's files. Every folder is open to every audience that may ask. */
export function filesFor(team: TeamContext, _audience: Audience): Pick<Workspace, Read> {
  return workspaceOf(team);
}
