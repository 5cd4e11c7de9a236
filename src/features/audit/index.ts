import type { Feature } from "../feature.ts";
import { auditOperations } from "./operations.ts";

export const audit = { operations: auditOperations } satisfies Feature;
