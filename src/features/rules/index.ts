import type { Feature } from "../feature.ts";
import { capabilities } from "./capabilities.ts";

export const rules = { capabilities } satisfies Feature;
