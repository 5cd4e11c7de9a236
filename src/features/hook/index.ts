import type { Feature } from "../feature.ts";
import { endLeftEditedCalls, hookOperations } from "./operations.ts";

export const hook = { operations: hookOperations, prune: endLeftEditedCalls } satisfies Feature;
