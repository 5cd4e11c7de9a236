import type { Feature } from "../feature.ts";
import { capabilities } from "./capabilities.ts";

export const schedules = { capabilities } satisfies Feature;
