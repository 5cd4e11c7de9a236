import { chooseAgentModel, chooseSupervisor, missingModelSetting } from "../../model/choice.ts";
import { explainModelError } from "../../model/failure.ts";
import { openModel } from "../../model/metered.ts";
import { FREE } from "../../model/prices.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { type Finding, failed, ok, unset, warning } from "./finding.ts";

const NAME_A_MODEL = "Name a current model under [vars] in wrangler.toml and run oski deploy.";
const TRY_A_TASK = 'Run oski task "Say hello". If that gets a 404, check OPENAI_BASE_URL.';

/** Looks each model up, which costs nothing. */
export async function checkModels(team: TeamContext): Promise<Finding> {
  const { settings } = team;
  const missing = missingModelSetting(settings);
  if (missing) {
    const finding = unset(missing, "no task can run");
    return missing.endsWith("_KEY") ? finding : { ...finding, fix: NAME_A_MODEL };
  }
  const models = (["DEFAULT", "REASONING"] as const).map((tier) => {
    const choice = chooseAgentModel(settings, tier);
    return { setting: `${choice.provider.toUpperCase()}_MODEL_${tier}`, choice };
  });
  const supervisor = chooseSupervisor(settings);
  const isBesideAgent = supervisor.name === models[0]?.choice.provider;
  if (isBesideAgent && settings.AGENT_OS_MODEL)
    models.push({ setting: "AGENT_OS_MODEL", choice: supervisor });
  const idsOf = (some: typeof models): string => [...new Set(some.map(({ choice }) => choice.id))].join(", ");

  let found: (boolean | undefined)[];
  try {
    found = await Promise.all(models.map(async ({ choice }) => (await openModel(team, choice)).exists()));
  } catch (error) {
    const failure = explainModelError(error);
    if (!failure || failure.isTransient || !failure.fix) throw error;
    return failed(`No task can run: ${failure.why}.`, failure.fix);
  }
  const unknown = models.flatMap(({ setting, choice }, place) =>
    found[place] === false ? `${choice.id} (${setting})` : [],
  );
  if (unknown.length > 0) return failed(`The server offers no model ${unknown.join(", ")}.`, NAME_A_MODEL);
  const unpriced = idsOf(models.filter(({ choice }) => !choice.price));
  if (unpriced) {
    return warning(
      `Oski knows no price for ${unpriced}, and counts the dearest that it knows.`,
      "Give the real one in OSKI_MODEL_PRICES.",
    );
  }
  const free = idsOf(models.filter(({ choice }) => choice.price === FREE));
  const notes = [
    free && ` Without a key or a price, the budget counts ${free} as free.`,
    isBesideAgent ? "" : ` The ${supervisor.name} supervisor was not tried.`,
  ].join("");
  return found.includes(undefined)
    ? warning(`The server does not list its models, or its address is wrong.${notes}`, TRY_A_TASK)
    : ok(`Oski reaches ${idsOf(models)}.${notes}`);
}
