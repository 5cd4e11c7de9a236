import type { Audience } from "../core/audience.ts";
import { bucketKey, perTeam, type TeamContext } from "../runtime/context.ts";
import { keepVersion, listVersions, openFileVersion, openVersionByMd5 } from "./history/versions.ts";
import { Workspace } from "./workspace.ts";

const wholeWorkspace = perTeam(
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

/** For changes and upkeep. Whatever gives a file's name or text is in `filesFor`. */
export const workspaceOf: (team: TeamContext) => Omit<Workspace, Read> = wholeWorkspace;

interface Files extends Pick<Workspace, Read> {
  versions(folder: string, page: Parameters<typeof listVersions>[2]): ReturnType<typeof listVersions>;
  openVersion(id: number): ReturnType<typeof openFileVersion>;
}

/** The one way to read the team's files. Every folder is open to every audience that may ask. */
export function filesFor(team: TeamContext, _audience: Audience): Files {
  const workspace = wholeWorkspace(team);
  return {
    read: (path, range, onRead) => workspace.read(path, range, onRead),
    list: (options) => workspace.list(options),
    search: (options) => workspace.search(options),
    current: (path) => workspace.current(path),
    get: (path) => workspace.get(path),
    manifest: (options) => workspace.manifest(options),
    paths: () => workspace.paths(),
    versions: (folder, page) => listVersions(team, folder, page),
    openVersion: (id) => openFileVersion(team, id),
  };
}
