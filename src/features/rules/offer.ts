import { z } from "zod";
import { Refusal } from "../../core/refusal.ts";
import { maskSecrets } from "../../core/secrets.ts";
import { oneLine } from "../../core/text.ts";
import type { TeamContext } from "../../runtime/context.ts";
import type { Notice } from "../../runtime/outbox.ts";

const offerSchema = z.object({ authorId: z.string(), rule: z.string(), section: z.string().optional() });

type RuleOffer = z.infer<typeof offerSchema>;

/** Asks before words said in private become a rule. The button holds them, so Oski stores no rule until then. */
export function offerRule(team: TeamContext, offer: RuleOffer): Notice {
  const rule = oneLine(maskSecrets(offer.rule, team.secrets), Infinity);
  return {
    text: `Rules belong to the whole team: everyone can read them, with your name, and they apply to everyone's tasks. I have not saved this one. Press the button if you want to share it.\n\n> ${rule}`,
    button: { label: "Share with the team", id: "share_rule", value: JSON.stringify({ ...offer, rule }) },
  };
}

export function acceptRuleOffer(userId: string, value: string): Omit<RuleOffer, "authorId"> {
  const { authorId, ...lesson } = offerSchema.parse(JSON.parse(value));
  if (authorId !== userId) throw new Refusal("forbidden", "Only the person who said it can share it.");
  return lesson;
}
