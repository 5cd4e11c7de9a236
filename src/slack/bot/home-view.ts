import type * as types from "@slack/web-api";
import { oneLine, plural } from "../../core/text.ts";
import type { ScheduleView, StatusView } from "../../features/settings/schemas.ts";
import { describeWaiting, type WaitingCounts } from "../../gate/describe-waiting.ts";
import type { ActionView } from "../../gate/schemas.ts";
import { formatUsd } from "../../model/prices.ts";
import { formatSpend } from "../../model/spend-view.ts";
import { type Block, button, plainText, section } from "../api/blocks.ts";
import { escapeText } from "../api/text.ts";
import { describeSchedule, describeTrust } from "./reports.ts";

export const LISTED = 15;

function part(title: string, rows: Block[], whenEmpty: string, total = rows.length): Block[] {
  const more = total > LISTED ? [section(`And ${(total - LISTED).toLocaleString("en-US")} more.`)] : [];
  return [
    { type: "header", text: plainText(title) },
    ...(rows.length > 0 ? rows.slice(0, LISTED) : [section(whenEmpty)]),
    ...more,
  ];
}

const row = (text: string): types.SectionBlock => section(escapeText(text));

export function renderHome(
  status: Pick<StatusView, "budget" | "queue" | "trust">,
  waiting: WaitingCounts & { actions: ActionView[] },
  schedules: ScheduleView[],
): types.HomeView {
  const { today, capUsd, week } = status.budget;
  const review = (action: ActionView): Block => ({
    ...row(`${oneLine(action.action, 200)}\n${action.category} · ${action.level} · \`${action.actionId}\``),
    accessory: button({ label: "Review", id: "open_page", value: `${action.actionId}:${action.version}` }),
  });
  const spend = `${formatSpend(today)} of ${formatUsd(capUsd)} spent today, ${formatSpend(week)} in the last 7 days.`;
  return {
    type: "home",
    blocks: [
      ...part("Waiting for you", waiting.actions.map(review), "Nothing needs your decision.", waiting.forYou),
      ...(waiting.forYou + waiting.forOthers > 0 ? [row(describeWaiting(waiting))] : []),
      ...part("Today", [row(`${spend} ${plural(status.queue.depth, "open task")}.`)], ""),
      ...part("Trust", status.trust.map(describeTrust).map(row), "No action has been decided yet."),
      ...part(
        "Schedules",
        schedules.map(describeSchedule).map(row),
        "None. Try: every weekday at 9, post what is overdue.",
      ),
    ],
  };
}

export function renderClosedHome(why: string): types.HomeView {
  return { type: "home", blocks: [row(why)] };
}
