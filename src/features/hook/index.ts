import type { Feature } from "../feature.ts";
import { endLeftEditedCalls } from "./edited-calls.ts";
import { hookOperations } from "./operations.ts";

export const hook = { operations: hookOperations, prune: endLeftEditedCalls } satisfies Feature;
