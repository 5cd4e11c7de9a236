import type { Actor } from "../../core/actor.ts";
import { noInput } from "../../core/validate.ts";
import { callerFilter } from "../../gate/operations.ts";
import { listActions } from "../../gate/store.ts";
import { rolesOf } from "../../gate/supervise.ts";
import { trustOperations } from "../../gate/trust/operations.ts";
import { viewActions } from "../../gate/view.ts";
import { readWaiting } from "../../gate/waiting.ts";
import { readBudget } from "../../model/spend.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { getMeta } from "../../runtime/meta.ts";
import { operation, perform } from "../../runtime/operation.ts";
import { queueDepth } from "../../runtime/tasks.ts";
import { openAuditLog, verifyAudit } from "../audit/check.ts";
import { changeSettings } from "./change.ts";
import { type Preferences, preferencesChange, type StatusView } from "./schemas.ts";

const RECENT_ACTIONS = 10;

/** Counts and sums only, so it is safe to say in any channel. */
export function summarize(team: TeamContext, actor: Actor): Omit<StatusView, "recent" | "pendingCount"> {
  return {
    ...perform(team, actor, trustOperations.listTrust, {}),
    queue: { depth: queueDepth(team) },
    budget: readBudget(team),
    paused: getMeta(team, "pausedBy") !== undefined,
  };
}

function viewSettings(team: TeamContext): Required<Preferences> {
  const { OSKI_SLACK_CHANNEL_ID, OSKI_APPROVERS, OSKI_TIMEZONE, OSKI_DAILY_USD_CAP } = team.settings;
  return {
    channel: OSKI_SLACK_CHANNEL_ID ?? null,
    approvers: OSKI_APPROVERS ?? null,
    timezone: OSKI_TIMEZONE,
    dailyUsdCap: OSKI_DAILY_USD_CAP,
    roles: rolesOf(team),
  };
}

export const teamOperations = {
  status: operation("agent", noInput, async (team, actor): Promise<StatusView> => {
    const recent = await viewActions(
      team,
      actor,
      listActions(team, callerFilter(actor), RECENT_ACTIONS, "newest"),
    );
    const { forYou } = await readWaiting(team, actor, { limit: 0 });
    return { ...summarize(team, actor), pendingCount: forYou, recent };
  }),

  getSettings: operation("admin", noInput, viewSettings),

  changeSettings: operation("admin", preferencesChange, async (team, actor, change) => {
    await changeSettings(team, actor, change);
    return viewSettings(team);
  }),

  /** Brings D1 up to date, so that the Worker can stream the log from there. */
  openAudit: operation("admin", noInput, async (team) => {
    const { head, added } = await openAuditLog(team);
    return { team: team.id, lastSeq: head.seq, added };
  }),

  verifyAudit: operation("admin", noInput, verifyAudit),
};
