export type { TeamContext as AgentContext } from "../runtime/context.ts";
export { workspaceOf } from "../workspace/team-workspace.ts";
export type { Deployment } from "./deployment.ts";
