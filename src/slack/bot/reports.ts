import { OSKI } from "../../core/actor.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { RuleView, ScheduleView, StatusView, TrustView } from "../../features/settings/schemas.ts";
import { describeWaiting, type WaitingCounts } from "../../gate/describe-waiting.ts";
import type { ActionView } from "../../gate/schemas.ts";
import { formatUsd } from "../../model/prices.ts";
import { formatSpend } from "../../model/spend-view.ts";

export const HELP = `Ask me anything by mention, direct message, \`oski: …\` or \`/oski\`. I read the team's files, draft messages and run schedules. Whatever changes something passes the gate first.

These answer at once and cost nothing:
- \`status\`, \`cost\`, \`tools\`, \`trust\`
- \`learn: RULE\`, \`rules\`, \`forget N\`
- \`pending\`; in an action's thread \`approve\`, \`send it\` or \`reject [reason]\`
- \`stop\`, \`cancel ID\`
- \`schedules\`, \`unschedule N\`
- \`login\` for the console
- For admins: \`grant CATEGORY\`, \`revoke CATEGORY\`, \`floor CATEGORY LEVEL\`, \`pause\`, \`resume\``;

const LISTED = 50;

export function bullets(lines: string[], whenEmpty: string, limit = LISTED): string {
  if (lines.length === 0) return whenEmpty;
  const more = lines.length > limit ? [`and ${lines.length - limit} more`] : [];
  return [...lines.slice(0, limit), ...more].map((line) => `- ${line}`).join("\n");
}

export function describeCost({ today, capUsd, week }: StatusView["budget"]): string {
  return `Today: ${formatSpend(today)} of ${formatUsd(capUsd)}. Last 7 days: ${formatSpend(week)}.`;
}

export function describeStatus(
  status: Pick<StatusView, "budget" | "queue" | "paused">,
  waiting: WaitingCounts,
  runningId: string | undefined,
): string {
  return [
    `Queue: ${plural(status.queue.depth, "open task")}${runningId ? `, working on \`${runningId}\`` : ""}.`,
    describeWaiting(waiting),
    describeCost(status.budget),
    ...(status.paused ? ["Paused: nothing runs unattended until an admin says `resume`."] : []),
  ].join("\n");
}

/** As `grant` and `floor` take it. */
export function nameCategory({ caller, category }: Pick<TrustView, "caller" | "category">): string {
  return caller === OSKI ? category : `${category} for ${caller}`;
}

export function describeTrust(trust: TrustView): string {
  const facts = [
    `trust ${trust.score.toFixed(2)} after ${plural(trust.n, "outcome")}`,
    trust.floor,
    trust.granted && "granted",
  ];
  return `\`${nameCategory(trust)}\`: ${facts.filter(Boolean).join(", ")}. ${trust.distance}`;
}

export function describeRule({ number, section, rule, author }: RuleView): string {
  return `Rule ${number}: ${section ? `${section}: ` : ""}${rule} (from ${author})`;
}

export function describeLesson(rule: RuleView & { isNew: boolean }): string {
  return `${rule.isNew ? "Learned" : "I know that already"}. ${describeRule(rule)}`;
}

export function describeSchedule({ number, when, text, nextRunAt, isHeld }: ScheduleView): string {
  const held = isHeld ? ", held while its channel is shared" : "";
  return `Schedule ${number}: ${when}${nextRunAt ? held : ", paused"}: ${oneLine(text, 200)}`;
}

export function describeAction({ actionId, category, level, action }: ActionView): string {
  return `\`${actionId}\` ${category} (${level}): ${oneLine(action, 120)}`;
}
