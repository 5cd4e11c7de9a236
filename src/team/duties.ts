import { expireIfDue } from "../actions/decide.ts";
import { expireJob, planRecoveryJob, runActionJob } from "../actions/lifecycle.ts";
import { planRecovery } from "../actions/recover.ts";
import type { AgentContext } from "../agent/context.ts";
import { publishRules } from "../agent/instructions.ts";
import { runAction } from "../agent/run-action.ts";
import { budgetDeadlineJob, enforceBudgetDeadline } from "../agent/task-state.ts";
import { OSKI } from "../core/gate.ts";
import { getAction } from "../db/actions.ts";
import { flushAudit, oldestUnsentAt } from "../db/audit.ts";
import { publishRulesJob } from "../db/rules.ts";
import { handler, type JobHandler, jobDuty } from "./job-runner.ts";
import { type Duty, oneAtATime } from "./pump.ts";
import { queueDuty } from "./queue.ts";
import { reindexDuty } from "./reindex.ts";
import { scheduleDuty, scheduledRunEnded } from "./schedules.ts";
import { answerHandlers } from "./slack/answers.ts";
import { cardHandlers } from "./slack/cards.ts";
import { showDigest } from "./slack/digest.ts";
import { showHome } from "./slack/home.ts";
import { inboxHandlers } from "./slack/inbox.ts";
import { noticeHandlers } from "./slack/notices.ts";
import { upkeepHandlers } from "./upkeep.ts";

/** Entries wait this long for others, so that a task costs D1 one round trip. */
const AUDIT_BATCH_MS = 500;

const HANDLERS: JobHandler[] = [
  ...inboxHandlers,
  ...answerHandlers,
  ...cardHandlers,
  ...noticeHandlers,
  showDigest,
  showHome,
  scheduledRunEnded,
  ...upkeepHandlers,
  handler(publishRulesJob, publishRules),
  handler(budgetDeadlineJob, (team, { taskId }) => enforceBudgetDeadline(team, taskId)),
  handler(runActionJob, (team, { actionId }, attempt) => runAction(team, actionId, attempt)),
  handler(expireJob, (team, { actionId }) => expireIfDue(team, actionId)),
  handler(planRecoveryJob, (team, { actionId }) =>
    planRecovery(
      team,
      { id: OSKI, spender: { kind: "supervisor" } },
      actionId,
      getAction(team, actionId).result ?? "",
    ),
  ),
];

/** Everything that the alarm serves. */
export function dutiesOf(team: AgentContext): Duty[] {
  const auditDuty = oneAtATime(team, "audit", {
    nextAt: () => (oldestUnsentAt(team) ?? Infinity) + AUDIT_BATCH_MS,
    run: () => flushAudit(team),
  });
  return [jobDuty(team, HANDLERS), scheduleDuty(team), queueDuty(team), reindexDuty(team), auditDuty];
}
