import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { BOT_SCOPES, slackManifest } from "../../src/slack/api/manifest.ts";
import { ADMIN_TOKEN, startOski } from "../support/index.ts";

const HOUR_MS = 3_600_000;

async function examine(oski) {
  const { body } = await oski.api("GET", "/doctor");
  return Object.fromEntries(body.checks.map(({ name, ...check }) => [name, check]));
}

function runDoctor(oski, token = ADMIN_TOKEN) {
  const env = { OSKI_URL: oski.url, OSKI_ADMIN_TOKEN: token };
  return promisify(execFile)(process.execPath, ["bin/oski.js", "doctor"], { env }).catch(
    (failure) => failure,
  );
}

function failure(detail, fix) {
  return { state: "failed", detail: expect.stringContaining(detail), fix: expect.stringContaining(fix) };
}

test("an Oski with the manifest's scopes passes, at no cost, and serves the manifest's URLs", async () => {
  const oski = await startOski();
  oski.slack.scopes.clear();
  for (const scope of BOT_SCOPES) oski.slack.scopes.add(scope);
  expect((await examine(oski))["cron trigger"].state).toBe("warning");
  await oski.cron();
  const { code, stdout } = await runDoctor(oski);
  expect(stdout.match(/^\w+/gm)).toEqual(Array(7).fill("ok"));
  expect(code).toBeUndefined();
  expect(oski.model.billedUsd).toBe(0);
  expect((await oski.bucket.list()).objects).toEqual([]);

  const { features, settings } = slackManifest(oski.url);
  const urls = [settings.event_subscriptions, settings.interactivity].map((one) => one.request_url);
  for (const url of [...urls, features.slash_commands[0].url]) {
    expect((await fetch(url, { method: "POST", body: "{}" })).status).toBe(401);
  }
});

test("each fault is named with its fix, and none hides another", async () => {
  const oski = await startOski({
    settings: {
      ANTHROPIC_MODEL_REASONING: "claude-retired",
      OSKI_SLACK_CHANNEL_ID: "CELSEWHERE",
      OSKI_SECRET_KEY: undefined,
    },
  });
  oski.slack.scopes.delete("files:read");
  await oski.d1.exec("DELETE FROM d1_migrations");
  await oski.cron();
  await oski.idle();
  await oski.advanceClock(HOUR_MS);
  await oski.failStorage("r2");
  expect(await examine(oski)).toEqual({
    settings: failure("OSKI_SECRET_KEY", "oski deploy"),
    D1: failure("0000_", "oski deploy"),
    R2: failure("", "FILES"),
    Slack: failure("files:read", "reinstall"),
    channel: failure("not in #elsewhere", "/invite"),
    models: failure("claude-retired (ANTHROPIC_MODEL_REASONING)", "[vars]"),
    "cron trigger": failure("60 minutes ago", "[triggers]"),
  });
  expect(await runDoctor(oski)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Fix: In #elsewhere"),
  });
});

test("refused keys, and a trigger that never fired, are failures that show no secret", async () => {
  const settings = { ANTHROPIC_API_KEY: "sk-ant-wrong-key", OSKI_SLACK_BOT_TOKEN: "xoxb-wrong-token" };
  const oski = await startOski({ settings });
  await oski.advanceClock(HOUR_MS);
  const checks = await examine(oski);
  expect(checks).toMatchObject({
    Slack: failure("invalid_auth", "secret put OSKI_SLACK_BOT_TOKEN"),
    models: failure("401", "secret put ANTHROPIC_API_KEY"),
    "cron trigger": failure("not fired", "[triggers]"),
  });
  expect(JSON.stringify(checks)).not.toContain("-wrong-");
});

test("the command explains an Oski that cannot report", async () => {
  const oski = await startOski();
  const { body: agent } = await oski.api("POST", "/keys", { name: "agent" });
  expect((await oski.api("GET", "/doctor", undefined, agent.key)).status).toBe(403);
  const refused = await runDoctor(oski, "not-the-token");
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringMatching(/^failed +admin token/) });
  await oski.restart({ OSKI_DAILY_USD_CAP: "two" });
  const stdout = expect.stringMatching(/^failed +settings: .*OSKI_DAILY_USD_CAP.*\n +Fix: /);
  expect(await runDoctor(oski)).toMatchObject({ code: 1, stdout });
});
