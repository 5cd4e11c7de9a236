import type { Feature } from "../feature.ts";
import { settingsOperations } from "./operations.ts";

export const settings = { operations: settingsOperations } satisfies Feature;
