import type { Feature } from "../feature.ts";
import { keyOperations } from "./operations.ts";

export const keys = { operations: keyOperations } satisfies Feature;
