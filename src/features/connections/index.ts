import type { Feature } from "../feature.ts";
import * as tables from "./tables.ts";
import { toolProvider } from "./tool.ts";

export const connections = { tables, toolProvider } satisfies Feature;
