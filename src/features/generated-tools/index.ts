import type { Feature } from "../feature.ts";
import { capabilities } from "./capabilities.ts";
import { countCutOffRuns } from "./open-runs.ts";

export const generatedTools = {
  capabilities,
  onStart: countCutOffRuns,
} satisfies Feature;
