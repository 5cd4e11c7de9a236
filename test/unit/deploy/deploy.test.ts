import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { parseEnv } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { deploy } from "../../../src/cli/deploy/deploy.ts";

const ADDRESS = "https://oski.example.workers.dev";
const KEYS = {
  ANTHROPIC_API_KEY: "sk-ant-test",
  OSKI_SLACK_SIGNING_SECRET: "0123456789abcdef0123456789abcdef",
  OSKI_SLACK_BOT_TOKEN: "xoxb-1-test",
};
const CONFIG = readFileSync("wrangler.toml", "utf8");

function makeProject(start = {}, config = CONFIG) {
  const folder = mkdtempSync(path.join(tmpdir(), "oski-deploy-test-"));
  const inside = (name) => path.join(folder, name);
  cpSync(
    path.join(import.meta.dirname, "wrangler-stand-in.js"),
    inside("node_modules/wrangler/bin/wrangler.js"),
  );
  writeFileSync(inside("node_modules/wrangler/package.json"), '{"type": "module"}');
  writeFileSync(inside("wrangler.toml"), config);
  const account = () => JSON.parse(readFileSync(inside("account.json"), "utf8"));
  const save = (state) => writeFileSync(inside("account.json"), JSON.stringify(state));
  const targets = [ADDRESS, "schedule: */5 * * * *"];
  save({ isLoggedIn: true, databases: [], secrets: {}, commands: [], targets, ...start });

  let output = "";
  const record = (text) => {
    output += text;
    return true;
  };
  const spies = [process.stdout, process.stderr].map((one) =>
    vi.spyOn(one, "write").mockImplementation(record),
  );
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
    rmSync(folder, { recursive: true });
  });
  const tokenFile = inside(".env.oski.example.workers.dev");
  return {
    account,
    tokenFile,
    change: (changes) => save({ ...account(), commands: [], ...changes }),
    saved: () => parseEnv(readFileSync(tokenFile, "utf8")),
    output: () => output,
    run(options = {}) {
      output = "";
      return deploy({ config: inside("wrangler.toml"), env: {}, ...options });
    },
  };
}

test("a first run provisions, migrates before the upload, and shows no secret", async () => {
  const project = makeProject();
  await project.run({ env: { ...KEYS, OPENAI_API_KEY: "for-something-else" } });
  const { commands, secrets } = project.account();
  expect(commands).toEqual([
    "deploy --dry-run",
    "whoami --json",
    "d1 list --json",
    "d1 create oski",
    "d1 migrations apply DB --remote --force",
    "deploy",
    "secret list --format json",
    "secret bulk",
  ]);
  const random = expect.stringMatching(/^[\w-]{43,}$/);
  expect(secrets).toEqual({ ...KEYS, OSKI_ADMIN_TOKEN: random, OSKI_SECRET_KEY: random });
  expect(project.saved()).toEqual({ OSKI_URL: ADDRESS, OSKI_ADMIN_TOKEN: secrets.OSKI_ADMIN_TOKEN });
  expect(statSync(project.tokenFile).mode & 0o777).toBe(0o600);
  for (const value of Object.values(secrets)) expect(project.output()).not.toContain(value);

  project.change({});
  await project.run({ env: { ...KEYS, ANTHROPIC_API_KEY: "sk-ant-other" }, ask: () => expect.unreachable() });
  expect(project.account().secrets).toEqual(secrets);
  expect(project.account().commands).toEqual(commands.filter((one) => !/create|bulk/.test(one)));
  expect(project.output()).toContain("Kept the stored ANTHROPIC_API_KEY");
  expect(project.output()).not.toContain("new_app");
});

test("a project that names an OpenAI model gets that key, and not Anthropic's from the shell", async () => {
  const withVars = (vars) =>
    CONFIG.replace(/^\[vars\]$/m, `[vars]\nOPENAI_MODEL_DEFAULT = "gpt-5-mini"\n${vars}`);
  const project = makeProject({}, withVars(""));
  await project.run({ env: KEYS });
  expect(project.output()).toContain("Still missing: OPENAI_API_KEY.");
  await project.run({ env: KEYS, ask: async () => "sk-typed" });
  expect(project.account().secrets.OPENAI_API_KEY).toBe("sk-typed");
  expect(project.account().secrets).not.toHaveProperty("ANTHROPIC_API_KEY");

  const keyless = makeProject({}, withVars('OPENAI_BASE_URL = "https://models.example.com"'));
  await keyless.run({ env: KEYS });
  expect(keyless.output()).toContain("Oski is running");
  expect(keyless.output()).not.toContain("Still missing");
});

test("at a terminal it logs in, gives the link before it asks for Slack's secrets, and asks again", async () => {
  const project = makeProject({ isLoggedIn: false });
  const [key, signingSecret, token] = Object.values(KEYS);
  const answers = [` ${key}\r`, token, signingSecret, "xoxp-user", token];
  const hadLink = [];
  await project.run({
    async ask() {
      hadLink.push(project.output().includes("new_app=1"));
      return answers.shift();
    },
  });
  expect(hadLink).toEqual([false, true, true, true, true]);
  expect(project.account()).toMatchObject({ isLoggedIn: true, secrets: KEYS });
  const link = new URL(/https:\/\/api\.slack\.com\S+/.exec(project.output())[0]);
  const manifest = JSON.parse(link.searchParams.get("manifest_json"));
  expect(manifest.settings.event_subscriptions.request_url).toBe(`${ADDRESS}/slack/events`);
  expect(project.output()).toContain("press Retry");
});

test.each(["failBefore", "failAfter"])("the admin token outlives a failed store: %s", async (when) => {
  const project = makeProject({ [when]: "secret bulk" });
  await expect(project.run()).rejects.toThrow("wrangler secret bulk failed");
  const { OSKI_ADMIN_TOKEN } = project.saved();
  project.change({ [when]: null });
  await project.run();
  expect(project.account().secrets.OSKI_ADMIN_TOKEN).toBe(OSKI_ADMIN_TOKEN);
  expect(project.output()).toContain(`The admin token is in ${project.tokenFile}`);
  expect(project.output()).toContain(`Still missing: ${Object.keys(KEYS).join(", ")}`);
});

test.each([
  [{ failBefore: "secret list --format json" }, "[ERROR] A request", "secret list --format json"],
  [{ silent: "secret list --format json" }, "printed no list", "secret list --format json"],
  [{ failBefore: "d1 migrations apply DB --remote --force" }, "migrations apply", "d1 migrations"],
  [{ failBefore: "deploy --dry-run" }, "--dry-run failed", "deploy --dry-run"],
  [{ isLoggedIn: false }, "npx wrangler login", "whoami"],
  [{ isDeclining: true }, "without deploying", "deploy"],
  [{ targets: ["example.com/oski/* (zone name: example.com)"] }, "Set OSKI_PUBLIC_URL", "deploy"],
])("%j stops the run and changes no secret", async (trouble, message, lastCommand) => {
  const secrets = { OSKI_ADMIN_TOKEN: "old", OSKI_SECRET_KEY: "old" };
  const project = makeProject({ databases: ["oski"], hasWorker: true, secrets, ...trouble });
  await expect(project.run({ env: KEYS })).rejects.toThrow(message);
  expect(project.account().commands.at(-1)).toContain(lastCommand);
  expect(project.account().secrets).toEqual(secrets);
});

test("a custom domain is preferred, and another deployment's token is not taken", async () => {
  const project = makeProject({ targets: [ADDRESS, "oski.example.com (custom domain)"] });
  const theirs = "t".repeat(40);
  await project.run({ env: { OSKI_URL: "https://other.example.com", OSKI_ADMIN_TOKEN: theirs } });
  expect(project.output()).toContain("Oski is running at https://oski.example.com\n");
  expect(project.account().secrets.OSKI_ADMIN_TOKEN).toMatch(/^oski_/);
});

test("a weak admin token from the environment is refused, and a strong one is used", async () => {
  const project = makeProject();
  await expect(project.run({ env: { OSKI_ADMIN_TOKEN: "admin" } })).rejects.toThrow("32 or more");
  await project.run({ env: { OSKI_ADMIN_TOKEN: "t".repeat(40) } });
  expect(project.account().secrets.OSKI_ADMIN_TOKEN).toBe("t".repeat(40));
});

test.each([
  [CONFIG.replace("[vars]", '[vars]\nOSKI_DAILY_USD_CAP = "two"'), "OSKI_DAILY_USD_CAP"],
  ['name = "shop"', "does not bind TEAM, DB, FILES"],
])("a bad configuration is refused before wrangler runs (%#)", async (config, message) => {
  const project = makeProject({}, config);
  await expect(project.run()).rejects.toThrow(message);
  expect(project.account().commands).toEqual([]);
});

test("a dry run only builds", async () => {
  const project = makeProject();
  await project.run({ isDryRun: true });
  expect(project.account().commands).toEqual(["deploy --dry-run"]);
});

test("in CI no admin token is made, since its only copy would be thrown away", async () => {
  const project = makeProject();
  await project.run({ env: { ...KEYS, CI: "true" } });
  expect(project.account().secrets).not.toHaveProperty("OSKI_ADMIN_TOKEN");
  expect(project.output()).toContain("Still missing: OSKI_ADMIN_TOKEN.");
  const OSKI_ADMIN_TOKEN = "a".repeat(32);
  await project.run({ env: { CI: "true", OSKI_ADMIN_TOKEN } });
  expect(project.account().secrets).toMatchObject({ OSKI_ADMIN_TOKEN });
});

test("where guests are allowed, the link makes an app without the agent view", async () => {
  const project = makeProject({}, CONFIG.replace("[vars]", "[vars]\nOSKI_ALLOW_GUESTS = true"));
  await project.run();
  expect(project.output()).toContain("manifest_json");
  expect(project.output()).not.toMatch(/agent_view|assistant/);
});
