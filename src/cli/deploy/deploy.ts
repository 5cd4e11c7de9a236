import { existsSync } from "node:fs";
import path from "node:path";
import type { Unstable_Config } from "wrangler";
import { Refusal } from "../../core/refusal.ts";
import { parseSettings, type Settings } from "../../core/settings.ts";
import type { Vars } from "../../dev/local/runtime.ts";
import { settingsIn } from "../../dev/local/settings.ts";
import { slackAppLink } from "../../slack/api/manifest.ts";
import { note, print } from "../output.ts";
import { type Ask, askFor, makeSecret, type SecretName, saveAdminToken, takeSecrets } from "./secrets.ts";
import { Wrangler } from "./wrangler.ts";

export interface DeployOptions {
  /** The path of wrangler.toml. */
  config: string;
  isDryRun?: boolean;
  env: Vars;
  /** Absent when there is no terminal to ask at. */
  ask?: Ask;
}

/** The secret of the agent's provider, by the Worker's own rule. A server of one's own may need none. */
function modelKeyOf(
  settings: Settings,
  present: Set<string>,
): { name: SecretName; label: string; isNeeded: boolean } {
  const isSet = (name: keyof Settings): boolean => present.has(name);
  const byKeys = isSet("OPENAI_MODEL_DEFAULT") && !isSet("ANTHROPIC_API_KEY") ? "openai" : "anthropic";
  return (settings.OSKI_MODEL_PROVIDER ?? byKeys) === "openai"
    ? {
        name: "OPENAI_API_KEY",
        label: "API key of the OpenAI-compatible server",
        isNeeded: !isSet("OPENAI_BASE_URL"),
      }
    : { name: "ANTHROPIC_API_KEY", label: "Anthropic API key", isNeeded: true };
}

/** Every step looks before it acts, so the same run installs, upgrades, and goes on after a failure. */
export async function deploy({ config, isDryRun, env, ask }: DeployOptions): Promise<void> {
  const configPath = path.resolve(config);
  const project = await readProject(configPath);
  const settings = parseSettings(project.vars);
  const wrangler = new Wrangler(configPath);

  note("Building.");
  await wrangler.build();
  if (isDryRun) return print("The settings are valid and the Worker builds. Nothing was sent to Cloudflare.");

  await logIn(wrangler, ask);
  await prepareDatabase(wrangler, project);
  const targets = await wrangler.deploy();
  const url = settings.OSKI_PUBLIC_URL ?? findUrl(targets);

  // Listed after the upload, when the Worker must exist, so that no failure can mean "there are none".
  const present = new Set([...(await wrangler.listSecrets()), ...Object.keys(project.vars)]);
  async function store(secrets: Record<string, string>): Promise<void> {
    await wrangler.storeSecrets(secrets);
    for (const name of Object.keys(secrets)) {
      present.add(name);
      note(`Stored ${name}.`);
    }
  }
  async function askAndStore(name: SecretName, label: string): Promise<void> {
    const value = ask && !present.has(name) && (await askFor(name, label, ask));
    if (value) await store({ [name]: value });
  }

  const hadSigningSecret = present.has("OSKI_SLACK_SIGNING_SECRET");
  const tokenFile = path.join(path.dirname(configPath), `.env.${new URL(url).hostname}`);
  const modelKey = modelKeyOf(settings, present);
  // A shell often holds the other provider's key for other work, and storing it could change the provider.
  const otherKey = modelKey.name === "OPENAI_API_KEY" ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY";
  const secrets = takeSecrets({ ...settingsIn(env), [otherKey]: undefined }, present);
  if (!present.has("OSKI_SECRET_KEY")) secrets.OSKI_SECRET_KEY ??= makeSecret();
  // A CI job throws its files away, and with them the only copy of a token made there.
  if (!present.has("OSKI_ADMIN_TOKEN") && !env.CI)
    secrets.OSKI_ADMIN_TOKEN ??= saveAdminToken(tokenFile, url);
  await store(secrets);
  print(`Oski is running at ${url}`);
  await askAndStore(modelKey.name, modelKey.label);

  if (!present.has("OSKI_SLACK_SIGNING_SECRET")) {
    print(
      "\nCreate the Slack app with this link, unless you already have, and install it to your workspace.",
    );
    print(
      `Slack cannot verify the events URL until Oski has the signing secret.\n\n${slackAppLink(url, settings)}\n`,
    );
  }
  await askAndStore("OSKI_SLACK_SIGNING_SECRET", "Signing Secret, from Basic Information");
  await askAndStore("OSKI_SLACK_BOT_TOKEN", "Bot User OAuth Token, from Install App");
  if (!hadSigningSecret && present.has("OSKI_SLACK_SIGNING_SECRET")) {
    print(`\nIn the Slack app's Event Subscriptions, press Retry beside ${url}/slack/events, and save.`);
  }
  const modelKeys = modelKey.isNeeded ? [modelKey.name] : [];
  const needed = ["OSKI_ADMIN_TOKEN", ...modelKeys, "OSKI_SLACK_SIGNING_SECRET", "OSKI_SLACK_BOT_TOKEN"];
  printNextSteps(
    needed.filter((name) => !present.has(name)),
    tokenFile,
  );
}

async function readProject(configPath: string): Promise<Unstable_Config> {
  if (!existsSync(configPath)) {
    throw new Refusal("not_found", `There is no ${configPath}. Make a project first: oski init DIR`);
  }
  const { unstable_readConfig } = await import("wrangler");
  const project = unstable_readConfig({ config: configPath });
  const bindings = [...project.durable_objects.bindings.map(({ name }) => name)];
  bindings.push(...[...project.d1_databases, ...project.r2_buckets].map(({ binding }) => binding));
  const missing = ["TEAM", "DB", "FILES"].filter((name) => !bindings.includes(name));
  if (missing.length > 0) {
    throw new Refusal(
      "invalid_input",
      `${configPath} is not Oski's: it does not bind ${missing.join(", ")}.`,
    );
  }
  return project;
}

async function logIn(wrangler: Wrangler, ask: Ask | undefined): Promise<void> {
  if (await wrangler.isLoggedIn()) return;
  if (ask) return wrangler.logIn();
  throw new Refusal(
    "unauthorized",
    "Not logged in to Cloudflare. Run npx wrangler login, or set CLOUDFLARE_API_TOKEN.",
  );
}

/** Before the upload, so that new code never meets an old schema. */
async function prepareDatabase(wrangler: Wrangler, project: Unstable_Config): Promise<void> {
  const database = project.d1_databases.find(({ binding }) => binding === "DB");
  if (!database?.database_id) {
    const name = database?.database_name;
    if (!name) throw new Refusal("invalid_input", "Give the D1 binding DB a database_name.");
    if (!(await wrangler.listDatabases()).includes(name)) {
      note(`Creating the D1 database ${name}.`);
      await wrangler.createDatabase(name, database.jurisdiction);
    }
  }
  note("Applying migrations.");
  await wrangler.applyMigrations();
}

/** A custom domain if there is one, or else the workers.dev address. */
function findUrl(targets: string[]): string {
  const domain = targets.find((target) => / \(custom domain(?!.*production: disabled)/.test(target));
  const url = domain ? `https://${domain.split(" ")[0]}` : targets.find((one) => one.startsWith("https://"));
  if (url) return url;
  throw new Refusal(
    "misconfigured",
    "The Worker is deployed, but with no address of its own. Set OSKI_PUBLIC_URL under [vars] and deploy again.",
  );
}

function printNextSteps(missing: string[], tokenFile: string): void {
  if (missing.length > 0) {
    print(`\nStill missing: ${missing.join(", ")}.`, "yellow");
    print("Run oski deploy again, at a terminal or with them in the environment.");
  }
  if (existsSync(tokenFile)) {
    print(`\nThe admin token is in ${tokenFile}. Keep a copy: Cloudflare cannot show it.`);
    print(`To check the set-up, from that folder: . ./${path.basename(tokenFile)} && npx oski doctor`);
  } else {
    print("\nTo check the set-up, set OSKI_URL and OSKI_ADMIN_TOKEN, and run: npx oski doctor");
  }
}
