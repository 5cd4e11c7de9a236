import { asc, eq } from "drizzle-orm";
import { type Actor, actorId } from "../../core/actor.ts";
import { LIMITS } from "../../core/limits.ts";
import { Refusal } from "../../core/refusal.ts";
import { maskSecrets } from "../../core/secrets.ts";
import { localDay } from "../../core/time.ts";
import { requireReviewer } from "../../gate/outcome.ts";
import { audit } from "../../runtime/audit.ts";
import { perTeam, type TeamContext, transaction } from "../../runtime/context.ts";
import { addJob, jobKind } from "../../runtime/jobs.ts";
import { getMeta, setMeta } from "../../runtime/meta.ts";
import { keepRemoved, takeRemoved } from "../../runtime/removed.ts";
import { type LearnedRule, rules } from "./tables.ts";

declare module "../../runtime/meta.ts" {
  interface MetaValues {
    rulesLearned: { day: string; count: number };
  }
}

/** Copies the rules to R2, where people can read them as a file. */
export const publishRulesJob = jobKind<Record<string, never>>("publish_rules");

const all = perTeam(({ db }) => db.select().from(rules).orderBy(asc(rules.number)).prepare());

export function listRules(team: TeamContext): LearnedRule[] {
  return all(team).all();
}

function tidy(team: TeamContext, text: string): string {
  return maskSecrets(text, team.secrets).normalize("NFC").replace(/\s+/g, " ").trim();
}

function learnedToday(team: TeamContext): { day: string; count: number } {
  const day = localDay(Date.now(), team.settings.OSKI_TIMEZONE);
  const learned = getMeta(team, "rulesLearned");
  return learned?.day === day ? learned : { day, count: 0 };
}

function findSameRule(team: TeamContext, rule: string): LearnedRule | undefined {
  const essence = (words: string): string => words.toLowerCase().replace(/[.!]$/, "");
  return listRules(team).find((learned) => essence(learned.rule) === essence(rule));
}

/** Returns the rule if the team has it already, and refuses one that could not be added. */
export function checkRule(team: TeamContext, text: string): LearnedRule | undefined {
  const rule = tidy(team, text);
  const length = [...rule].length;
  if (length === 0)
    throw new Refusal("invalid_input", "Say the rule too, as in `learn: dates are day first`.");
  if (length > LIMITS.ruleCharacters) {
    throw new Refusal(
      "too_large",
      `A rule can be ${LIMITS.ruleCharacters} characters at most, and this is ${length}.`,
    );
  }
  const known = findSameRule(team, rule);
  if (!known && learnedToday(team).count >= LIMITS.rulesPerDay) {
    throw new Refusal(
      "rate_limited",
      `I learn at most ${LIMITS.rulesPerDay} rules a day. Teach me this one tomorrow.`,
    );
  }
  return known;
}

function recordChange(team: TeamContext, type: string, actor: string, learned: LearnedRule): void {
  const { number, section, rule } = learned;
  audit(team, type, { actor, facts: { number }, content: { section, rule } });
  addJob(team, publishRulesJob, {}, { lane: "rules" });
}

export function addRule(
  team: TeamContext,
  author: { id: string; name: string },
  lesson: { rule: string; section?: string },
): { rule: LearnedRule; isNew: boolean } {
  const known = checkRule(team, lesson.rule);
  if (known) return { rule: known, isNew: false };
  return transaction(team, () => {
    const { day, count } = learnedToday(team);
    setMeta(team, "rulesLearned", { day, count: count + 1 });
    const rule = team.db
      .insert(rules)
      .values({
        rule: tidy(team, lesson.rule),
        section: lesson.section && tidy(team, lesson.section),
        authorId: author.id,
        authorName: author.name,
        createdAt: Date.now(),
      })
      .returning()
      .get();
    recordChange(team, "rule.learned", author.id, rule);
    return { rule, isNew: true };
  });
}

/** Another person's rule takes an approver or an admin. */
export function forgetRule(team: TeamContext, actor: Actor, number: number): LearnedRule {
  const rule = listRules(team).find((each) => each.number === number);
  if (rule?.authorId !== actorId(actor)) requireReviewer(actor);
  if (!rule) throw new Refusal("not_found", `There is no rule ${number}.`);
  return transaction(team, () => {
    team.db.delete(rules).where(eq(rules.number, number)).run();
    keepRemoved(team, "rule", rule);
    recordChange(team, "rule.forgotten", actorId(actor), rule);
    return rule;
  });
}

/** It comes back under its number and its author, and is no new lesson for the day's limit. */
export function restoreRule(team: TeamContext, actor: Actor, number: number): LearnedRule {
  return transaction(team, () => {
    const rule = takeRemoved(team, "rule", number);
    if (rule.authorId !== actorId(actor)) requireReviewer(actor);
    const same = findSameRule(team, rule.rule);
    if (same) throw new Refusal("conflict", `That has been taught again, as rule ${same.number}.`);
    team.db.insert(rules).values(rule).run();
    recordChange(team, "rule.restored", actorId(actor), rule);
    return rule;
  });
}

export function renderRule(learned: Pick<LearnedRule, "rule" | "section" | "authorName">): string {
  const { rule, section, authorName } = learned;
  return `- ${section ? `${section}: ` : ""}${rule} (from ${authorName})`;
}
