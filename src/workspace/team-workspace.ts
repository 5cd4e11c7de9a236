import type { Audience } from "../core/audience.ts";
import { perTeam, type TeamContext } from "../runtime/context.ts";
import { listVersions, openVersion } from "./history/versions.ts";
import { Workspace } from "./workspace.ts";

const wholeWorkspace = perTeam((team) => new Workspace(team));

type Read = "read" | "list" | "search" | "current" | "get" | "manifest" | "paths";

/** For changes and upkeep. Whatever gives a file's name or text is in `filesFor`. */
export const workspaceOf: (team: TeamContext) => Omit<Workspace, Read> = wholeWorkspace;

interface Files extends Pick<Workspace, Read> {
  versions(folder: string, page: Parameters<typeof listVersions>[2]): ReturnType<typeof listVersions>;
  openVersion(id: number): ReturnType<typeof openVersion>;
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
    openVersion: (id) => openVersion(team, "", id),
  };
}
