import type { Capabilities } from "../../agent/tool-context.ts";
import { isPersonId } from "../../core/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { displayName } from "../../gate/decide.ts";
import { claimOnce } from "../../runtime/meta.ts";
import { post } from "../../runtime/outbox.ts";
import { renderRules } from "./manual.ts";
import { offerRule } from "./slack.ts";
import { addRule, checkRule, renderRule } from "./store.ts";

declare module "../../agent/tool.ts" {
  interface ReadContext {
    /** The rules as they would read with one more. Refuses a rule that could not be added. */
    rules: { preview(rule: string, section: string): { before: string; after: string } };
  }
  interface ActionContext {
    rules: ReadContext["rules"] & {
      /** The number is null for a rule from a private conversation, whose requester is asked first. */
      add(rule: string, section: string): { number: number | null; isNew: boolean };
    };
  }
}

export const capabilities: Capabilities = {
  read: (team, { request }) => ({
    rules: {
      preview(rule, section) {
        const known = checkRule(team, rule);
        if (known) throw new Refusal("conflict", `The team has this rule already, as rule ${known.number}.`);
        const before = renderRules(team);
        const authorName = displayName(team, request.requesterId);
        return { before, after: `${before}${renderRule({ rule, section, authorName })}\n` };
      },
    },
  }),
  act: (team, { action, reads, author, beginEffect }) => ({
    rules: {
      ...reads.rules,
      add(rule, section) {
        beginEffect();
        // Neither a grant nor another approver can say that someone's private words may be shared.
        if (action.isPrivate && isPersonId(author.id) && !action.approvals.includes(author.id)) {
          const place = { channel: action.channel ?? author.id, threadTs: action.threadTs };
          if (claimOnce(team, `rule_offer:${action.id}`))
            post(team, place, offerRule(team, { authorId: author.id, rule, section }), author.id);
          return { number: null, isNew: false };
        }
        const added = addRule(team, author, { rule, section });
        return { number: added.rule.number, isNew: added.isNew };
      },
    },
  }),
};
