import type { Feature } from "../feature.ts";
import { teamDataOperations } from "./operations.ts";

export const teamData = { operations: teamDataOperations } satisfies Feature;
