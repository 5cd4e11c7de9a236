import { rolesOf } from "../../actions/supervise.ts";
import { viewActions } from "../../actions/view.ts";
import { readWaiting } from "../../actions/waiting.ts";
import type { AgentContext } from "../../agent/context.ts";
import { type Actor, actorId } from "../../core/actor.ts";
import { noInput, type Preferences, preferences, type StatusView } from "../../core/api/team.ts";
import { formatUsd } from "../../core/prices.ts";
import { Refusal } from "../../core/refusal.ts";
import { parseSettings } from "../../core/settings.ts";
import { listActions } from "../../db/actions.ts";
import { audit } from "../../db/audit.ts";
import { openAuditLog, verifyAudit } from "../../db/audit-check.ts";
import { type TeamContext, transaction } from "../../db/context.ts";
import { readBudget } from "../../db/ledger.ts";
import { getMeta, setMeta } from "../../db/meta.ts";
import { queueDepth } from "../../db/tasks.ts";
import { applySettings } from "../settings.ts";
import { callerFilter } from "./actions.ts";
import { operation, perform } from "./operation.ts";
import { trustOperations } from "./trust.ts";

const RECENT_ACTIONS = 10;

/** Counts and sums only, so it is safe to say in any channel. */
export function summarize(team: AgentContext, actor: Actor): Omit<StatusView, "recent" | "pendingCount"> {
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

  changeSettings: operation("admin", preferences, (team, actor, change) => {
    const operatorCap = parseSettings(team.env).OSKI_DAILY_USD_CAP;
    if ((change.dailyUsdCap ?? 0) > operatorCap) {
      throw new Refusal(
        "invalid_input",
        `dailyUsdCap: the operator allows ${formatUsd(operatorCap)} at most.`,
      );
    }
    const given = Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
    transaction(team, () => {
      setMeta(team, "preferences", { ...getMeta(team, "preferences"), ...given });
      audit(team, "settings.changed", { actor: actorId(actor), content: given });
    });
    applySettings(team);
    return viewSettings(team);
  }),

  /** Brings D1 up to date, so that the Worker can stream the log from there. */
  openAudit: operation("admin", noInput, async (team) => {
    const { head, added } = await openAuditLog(team);
    return { team: team.id, lastSeq: head.seq, added };
  }),

  verifyAudit: operation("admin", noInput, verifyAudit),
};
