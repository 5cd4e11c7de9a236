import type { Feature } from "../feature.ts";
import { capabilities } from "./capabilities.ts";
import { toolOperations } from "./operations.ts";
import { countCutOffRuns } from "./runs.ts";
import { commands } from "./slack.ts";
import * as tables from "./tables.ts";
import { toolProvider } from "./tool.ts";

export const generatedTools = {
  operations: toolOperations,
  tables,
  capabilities,
  toolProvider,
  commands,
  help: "`tools`",
  onStart: countCutOffRuns,
} satisfies Feature;
