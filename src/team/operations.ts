import { actionOperations } from "../agent/action-operations.ts";
import { taskOperations } from "../agent/operations.ts";
import { statusOperations } from "../agent/status.ts";
import { trustOperations } from "../agent/trust-operations.ts";
import { approvalOperations } from "../console/data/actions.ts";
import { filePageOperations } from "../console/data/files.ts";
import { taskPageOperations } from "../console/data/tasks.ts";
import { teamPageOperations } from "../console/data/team.ts";
import type { Feature } from "../features/feature.ts";
import { fileOperations } from "../workspace/operations.ts";
import * as features from "./features.ts";

type Features = (typeof features)[keyof typeof features];
/** All the members of a union at once, so that each operation keeps its name and type for the client. */
type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

const featureOperations: AllOf<Extract<Features, { operations: object }>["operations"]> = Object.assign(
  {},
  ...Object.values<Feature>(features).map(({ operations }) => operations),
);

export const operations = {
  ...featureOperations,
  ...actionOperations,
  ...approvalOperations,
  ...filePageOperations,
  ...taskPageOperations,
  ...teamPageOperations,
  ...fileOperations,
  ...statusOperations,
  ...taskOperations,
  ...trustOperations,
};
