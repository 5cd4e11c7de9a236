import { bucketKey, perTeam } from "../runtime/context.ts";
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
