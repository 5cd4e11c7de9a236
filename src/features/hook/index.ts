import type { Feature } from "../feature.ts";
import { endLeftEditedCalls } from "./edited-calls.ts";

export const hook = { prune: endLeftEditedCalls } satisfies Feature;
