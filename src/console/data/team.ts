import { z } from "zod";
import { trustViewer } from "../../agent/trust-operations.ts";
import { actorId, isAdmin } from "../../core/actor.ts";
import { messageOf } from "../../core/refusal.ts";
import { addDays, localDay } from "../../core/time.ts";
import { noInput } from "../../core/validate.ts";
import { displayName } from "../../gate/decide.ts";
import { pauseVersion } from "../../gate/trust/changes.ts";
import { readBudget, spendBy, spendSince } from "../../model/spend.ts";
import { NO_SPEND } from "../../model/spend-view.ts";
import { flushAudit } from "../../runtime/audit.ts";
import { log } from "../../runtime/context.ts";
import { getMeta } from "../../runtime/meta.ts";
import { operation } from "../../runtime/operation.ts";
import { categoriesFrom, readTrustHistories } from "./queries.ts";

const TRUST_CATEGORIES = 12;
const TRUST_POINTS = 60;
const SPEND_DAYS = 30;

const trustCursor = z.strictObject({ caller: z.string().default(""), category: z.string().default("") });

export const teamPageOperations = {
  trustPage: operation(
    "member",
    trustCursor,
    async (team, _actor, from) => {
      const found = categoriesFrom(team, from, TRUST_CATEGORIES + 1);
      const records = found.slice(0, TRUST_CATEGORIES);
      const next = found[TRUST_CATEGORIES];
      const viewTrust = trustViewer(team);
      // Revoking and pausing must not wait for D1 to come back.
      const histories = await flushAudit(team)
        .then(() => readTrustHistories(team, records, TRUST_POINTS))
        .catch((error: unknown) => log(team, "page.failed", { path: "/trust", error: messageOf(error) }));
      return {
        categories: records.map((record, index) => ({
          ...viewTrust(record),
          history: histories?.[index] ?? null,
        })),
        next: next ? { caller: next.caller, category: next.category } : null,
        threshold: team.settings.OSKI_TRUST_THRESHOLD,
        isPaused: getMeta(team, "pausedBy") !== undefined,
        pauseVersion: pauseVersion(team),
      };
    },
    { offersNo: true },
  ),

  spendPage: operation("member", noInput, (team, actor) => {
    const firstDay = addDays(localDay(Date.now(), team.settings.OSKI_TIMEZONE), 1 - SPEND_DAYS);
    const byDay = new Map(spendBy(team, "day", firstDay).map(({ name, spend }) => [name, spend]));
    return {
      budget: readBudget(team),
      days: Array.from({ length: SPEND_DAYS }, (_, index) => addDays(firstDay, index)).map((name) => ({
        name,
        spend: byDay.get(name) ?? NO_SPEND,
      })),
      models: spendBy(team, "model", firstDay),
      total: spendSince(team, firstDay),
      payers: spendBy(team, "payer", firstDay)
        .filter(({ name }) => isAdmin(actor) || name === actorId(actor))
        .map(({ name, spend }) => ({ name: displayName(team, name), spend })),
    };
  }),
};
