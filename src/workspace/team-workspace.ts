import type { Audience } from "../core/audience.ts";
import { perTeam, type TeamContext } from "../runtime/context.ts";
import { Workspace } from "./workspace.ts";

const wholeWorkspace = perTeam((team) => new Workspace(team));

type Read =
  | "read"
  | "view"
  | "browse"
  | "list"
  | "search"
  | "passages"
  | "current"
  | "get"
  | "manifest"
  | "paths"
  | "versions"
  | "openVersion";

/** For changes and upkeep. Whatever gives a file's name or text is in `filesFor`. */
export const workspaceOf: (team: TeamContext) => Omit<Workspace, Read> = wholeWorkspace;

/** The one way to read the team's files. Every folder is open to every audience that may ask. */
export function filesFor(team: TeamContext, _audience: Audience): Pick<Workspace, Read> {
  return wholeWorkspace(team);
}
