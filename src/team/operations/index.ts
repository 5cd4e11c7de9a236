import { actionOperations } from "./actions.ts";
import { consoleOperations } from "./console.ts";
import { doctorOperations } from "./doctor.ts";
import { extensionOperations } from "./extensions.ts";
import { fileHistoryOperations } from "./file-history.ts";
import { fileOperations } from "./files.ts";
import { hookOperations } from "./hook.ts";
import { keyOperations } from "./keys.ts";
import { memoryOperations } from "./memory.ts";
import { underQuota } from "./quota.ts";
import { scheduleOperations } from "./schedules.ts";
import { taskOperations } from "./tasks.ts";
import { teamOperations } from "./team.ts";
import { importOperations, teamDataOperations } from "./team-data.ts";
import { trustOperations } from "./trust.ts";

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
