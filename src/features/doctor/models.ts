import Anthropic from "@anthropic-ai/sdk";
import { SECOND_MS } from "../../core/time.ts";
import { anthropicOf, explainModelError } from "../../model/anthropic.ts";
import { findPrice } from "../../model/prices.ts";
import { chooseBackend } from "../../model/supervisor-backend.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { type Finding, failed, ok, unset, warning } from "./finding.ts";

/** Looks each model up, which costs nothing. */
export async function checkModels(team: TeamContext): Promise<Finding> {
  const { settings } = team;
  if (!settings.ANTHROPIC_API_KEY) return unset("ANTHROPIC_API_KEY", "no task can run");
  const supervisor = chooseBackend(settings);
  const names = ["ANTHROPIC_MODEL_DEFAULT", "ANTHROPIC_MODEL_REASONING"] as const;
  const models = [
    ...names,
    ...(supervisor.name === "anthropic" ? (["AGENT_OS_MODEL"] as const) : []),
  ].flatMap((name) => (settings[name] ? [{ name, id: settings[name] }] : []));
  try {
    const found = await Promise.all(models.map(({ id }) => hasModel(team, id)));
    const unknown = models.filter((_, place) => !found[place]).map(({ name, id }) => `${id} (${name})`);
    if (unknown.length > 0) {
      return failed(
        `This key has no model ${unknown.join(", ")}.`,
        "Name a current model under [vars] in wrangler.toml and run oski deploy.",
      );
    }
  } catch (error) {
    const failure = explainModelError(error);
    if (!failure || failure.isTransient || !failure.fix) throw error;
    return failed(`No task can run: ${failure.why}.`, failure.fix);
  }
  const unpriced = models.filter(({ id }) => !findPrice(id, settings.OSKI_MODEL_PRICES));
  if (unpriced.length > 0) {
    return warning(
      `Oski knows no price for ${unpriced.map(({ id }) => id).join(", ")}, and counts the dearest that it knows.`,
      "Give the real one in OSKI_MODEL_PRICES.",
    );
  }
  const untried = supervisor.name === "anthropic" ? "" : ` The ${supervisor.name} supervisor was not tried.`;
  return ok(`The key reaches ${models.map(({ id }) => id).join(", ")}.${untried}`);
}

async function hasModel(team: TeamContext, id: string): Promise<boolean> {
  try {
    await anthropicOf(team).models.retrieve(id, {}, { timeout: 10 * SECOND_MS });
    return true;
  } catch (error) {
    if (error instanceof Anthropic.NotFoundError) return false;
    throw error;
  }
}
