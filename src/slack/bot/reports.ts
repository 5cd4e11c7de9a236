import { oneLine, plural } from "../../core/text.ts";
import type { ActionView } from "../../gate/schemas.ts";
import { nameCategory } from "../../gate/trust/changes.ts";
import type { TrustView } from "../../gate/trust/schemas.ts";

const LISTED = 50;

export function bullets(lines: string[], whenEmpty: string, limit = LISTED): string {
  if (lines.length === 0) return whenEmpty;
  const more = lines.length > limit ? [`and ${lines.length - limit} more`] : [];
  return [...lines.slice(0, limit), ...more].map((line) => `- ${line}`).join("\n");
}

export function describeTrust(trust: TrustView): string {
  const facts = [
    `trust ${trust.score.toFixed(2)} after ${plural(trust.n, "outcome")}`,
    trust.floor,
    trust.granted && "granted",
  ];
  return `\`${nameCategory(trust)}\`: ${facts.filter(Boolean).join(", ")}. ${trust.distance}`;
}

export function describeAction({ actionId, category, level, action }: ActionView): string {
  return `\`${actionId}\` ${category} (${level}): ${oneLine(action, 120)}`;
}
