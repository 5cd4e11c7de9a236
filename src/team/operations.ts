import { taskOperations } from "../agent/operations.ts";
import { consoleOperations } from "../console/data/index.ts";
import { doctorOperations } from "../features/doctor/operations.ts";
import { extensionOperations } from "../features/generated-tools/operations.ts";
import { hookOperations } from "../features/hook/operations.ts";
import { keyOperations } from "../features/keys/operations.ts";
import { memoryOperations } from "../features/rules/operations.ts";
import { scheduleOperations } from "../features/schedules/operations.ts";
import { teamOperations } from "../features/settings/operations.ts";
import { importOperations, teamDataOperations } from "../features/team-data/operations.ts";
import { actionOperations } from "../gate/operations.ts";
import { trustOperations } from "../gate/trust/operations.ts";
import { underQuota } from "../runtime/quota-operations.ts";
import { fileHistoryOperations } from "../workspace/history/operations.ts";
import { fileOperations } from "../workspace/operations.ts";

const declared = {
  ...actionOperations,
  ...consoleOperations,
  ...doctorOperations,
  ...extensionOperations,
  ...fileOperations,
  ...fileHistoryOperations,
  ...hookOperations,
  ...importOperations,
  ...keyOperations,
  ...memoryOperations,
  ...scheduleOperations,
  ...taskOperations,
  ...teamDataOperations,
  ...teamOperations,
  ...trustOperations,
};

export const operations = underQuota(declared, [
  "addTool",
  "connectServer",
  "createKey",
  "createTask",
  "deleteFile",
  "editAction",
  "holdCall",
  "putFile",
  "putInstructions",
  "recoverAction",
  "route",
  "runTool",
  "setToolSecret",
  "submitAction",
]);
