import type { Feature } from "../feature.ts";
import { connectionOperations } from "./operations.ts";
import * as tables from "./tables.ts";
import { toolProvider } from "./tool.ts";

export const connections = { operations: connectionOperations, tables, toolProvider } satisfies Feature;
