import { z } from "zod";
import { actorId } from "../../core/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { noInput, numberInput } from "../../core/validate.ts";
import { requireReviewer } from "../../gate/outcome.ts";
import { operation } from "../../runtime/operation.ts";
import { getRemoved } from "../../runtime/removed.ts";
import type { RuleView } from "../settings/schemas.ts";
import { readBaseManual, writeBaseManual } from "./manual.ts";
import { addRule, forgetRule, listRules, restoreRule } from "./store.ts";
import type { LearnedRule } from "./tables.ts";

const lessonInput = z.strictObject({ rule: z.string(), section: z.string().max(60).optional() });

function viewRule({ number, section, rule, authorName, createdAt }: LearnedRule): RuleView {
  return { number, section, rule, author: authorName, createdAt: new Date(createdAt).toISOString() };
}

export const memoryOperations = {
  listRules: operation("member", noInput, (team) => ({ rules: listRules(team).map(viewRule) })),

  learnRule: operation("member", lessonInput, (team, actor, lesson) => {
    const { rule, isNew } = addRule(team, { id: actorId(actor), name: actor.name }, lesson);
    return { ...viewRule(rule), isNew };
  }),

  forgetRule: operation("member", numberInput, (team, actor, { number }) => {
    const isOwn = listRules(team).some((rule) => rule.number === number && rule.authorId === actorId(actor));
    if (!isOwn) requireReviewer(actor);
    return viewRule(forgetRule(team, actorId(actor), number));
  }),

  restoreRule: operation("member", numberInput, (team, actor, { number }) => {
    if (getRemoved(team, "rule", number).authorId !== actorId(actor)) requireReviewer(actor);
    return viewRule(restoreRule(team, actorId(actor), number));
  }),

  getInstructions: operation("member", noInput, (team) => ({ text: readBaseManual(team) })),

  /** Null goes back to the deployment's manual. */
  putInstructions: operation(
    "admin",
    z.strictObject({ text: z.string().nullable() }),
    async (team, actor, { text }) => {
      if (text?.trim() === "")
        throw new Refusal("invalid_input", "The manual is empty. Delete it to go back to the built-in one.");
      await writeBaseManual(team, actorId(actor), text);
      return { bytes: Buffer.byteLength(readBaseManual(team)) };
    },
  ),
};
