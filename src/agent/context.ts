import { bucketKey, perTeam, type TeamContext } from "../runtime/context.ts";
import { keepVersion, openVersionByMd5 } from "../workspace/history/versions.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { Tool } from "./tool.ts";

/** What a deployment brings of its own. */
export interface Deployment {
  tools: readonly Tool[];
  /** The home team's base manual, unless it keeps its own. */
  instructions: string;
  /** The same for installed teams, whose admins can read it. Without it they get the stock manual. */
  sharedInstructions?: string;
}

export interface AgentContext extends TeamContext {
  readonly deployment: Deployment;
}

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
