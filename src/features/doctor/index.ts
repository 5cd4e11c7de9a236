import { messageOf } from "../../core/refusal.ts";
import { maskSecrets } from "../../core/secrets.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { endpoint } from "../../runtime/operation.ts";
import type { Feature } from "../feature.ts";
import { checkBucket, checkCron, checkMigrations, checkSettings } from "./cloudflare.ts";
import { type Check, type DoctorView, doctorView, type Finding, failed } from "./finding.ts";
import { checkModels } from "./models.ts";
import { checkChannel, checkSlackApp } from "./slack.ts";

/** A name, a check, and what to look at if the check itself breaks. */
const CHECKS: [string, (team: TeamContext) => Finding | Promise<Finding>, string][] = [
  ["settings", checkSettings, "wrangler.toml"],
  ["D1", checkMigrations, "the DB binding and Cloudflare's status"],
  ["R2", checkBucket, "the FILES binding and Cloudflare's status"],
  ["Slack", checkSlackApp, "OSKI_SLACK_API_URL and Slack's status"],
  ["channel", checkChannel, "OSKI_SLACK_API_URL and Slack's status"],
  ["models", checkModels, "ANTHROPIC_BASE_URL or OPENAI_BASE_URL, and that service's status"],
  ["cron trigger", checkCron, "the DB binding and Cloudflare's status"],
];

/** The checks run together, and one that breaks does not hide the others. */
async function examine(team: TeamContext): Promise<DoctorView> {
  const checks = await Promise.all(
    CHECKS.map(async ([name, check, suspects]): Promise<Check> => {
      let finding: Finding;
      try {
        finding = await check(team);
      } catch (error) {
        finding = failed(messageOf(error), `Try again. If it lasts, check ${suspects}.`);
      }
      return { name, ...finding, detail: maskSecrets(finding.detail, team.secrets) };
    }),
  );
  return { ok: checks.every(({ state }) => state !== "failed"), checks };
}

const operations = {
  doctor: endpoint("GET /doctor", "Check the settings and each service that Oski needs", {
    access: "admin",
    output: doctorView,
    run: examine,
  }),
};

export const doctor = { operations } satisfies Feature;
