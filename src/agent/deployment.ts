import type { Tool } from "./tool.ts";

/** What a deployment brings of its own. */
export interface Deployment {
  tools: readonly Tool[];
  /** The home team's base manual, unless it keeps its own. */
  instructions: string;
  /** The same for installed teams, whose admins can read it. Without it they get the stock manual. */
  sharedInstructions?: string;
}

declare module "../runtime/context.ts" {
  interface TeamContext {
    readonly deployment: Deployment;
  }
}
