import type { Capabilities } from "../agent/tool-context.ts";

/** All that a feature hands to the rest of Oski. Each is a folder's index.ts, and a line in team/features.ts. */
export interface Feature {
  capabilities?: Capabilities;
}

// The layers below reach features through this, and import none.
declare module "../runtime/context.ts" {
  interface TeamContext {
    readonly features: readonly Feature[];
  }
}
