import { taskOperations } from "../agent/operations.ts";
import { statusOperations } from "../agent/status.ts";
import { approvalOperations } from "../console/data/actions.ts";
import { taskPageOperations } from "../console/data/tasks.ts";
import { teamPageOperations } from "../console/data/team.ts";
import { auditOperations } from "../features/audit/operations.ts";
import { connectionOperations } from "../features/connections/operations.ts";
import { doctorOperations } from "../features/doctor/operations.ts";
import { toolOperations } from "../features/generated-tools/operations.ts";
import { hookOperations } from "../features/hook/operations.ts";
import { keyOperations } from "../features/keys/operations.ts";
import { memoryOperations } from "../features/rules/operations.ts";
import { scheduleOperations } from "../features/schedules/operations.ts";
import { settingsOperations } from "../features/settings/operations.ts";
import { signInOperations } from "../features/sign-in/operations.ts";
import { teamDataOperations } from "../features/team-data/operations.ts";
import { actionOperations } from "../gate/operations.ts";
import { trustOperations } from "../gate/trust/operations.ts";
import { fileHistoryOperations } from "../workspace/history/operations.ts";
import { fileOperations } from "../workspace/operations.ts";

export const operations = {
  ...actionOperations,
  ...approvalOperations,
  ...taskPageOperations,
  ...teamPageOperations,
  ...signInOperations,
  ...doctorOperations,
  ...toolOperations,
  ...fileOperations,
  ...fileHistoryOperations,
  ...hookOperations,
  ...auditOperations,
  ...connectionOperations,
  ...statusOperations,
  ...keyOperations,
  ...memoryOperations,
  ...scheduleOperations,
  ...taskOperations,
  ...teamDataOperations,
  ...settingsOperations,
  ...trustOperations,
};
