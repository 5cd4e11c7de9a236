import { expect, onTestFinished, test } from "vitest";
import { formatUsd } from "../../../src/model/prices.ts";
import { gate, say, shareOski, until, visibleText } from "../../support/index.ts";
import { cliOf } from "../cli/run.ts";
import { answerTo, command, runTask, textsAfter } from "../conversation.ts";
import { signIn } from "../pages/visitor.ts";

const oski = shareOski({ settings: { ANTHROPIC_MODEL_DEFAULT: "claude-sonnet-5-6" } });
/** 8,192 tokens of output at $10 a million. */
const OUTPUT_LIMIT_USD = 0.08192;

const budget = async () => (await oski.api("GET", "/status")).body.budget;

async function pageText(path) {
  const { text } = await (await signIn(oski)).get(path);
  return text
    .replace(/<style.*<\/style>/s, "")
    .replace(/<[^>]+>/g, " ")
    .replace(/\s+/g, " ");
}

async function startCall() {
  const held = gate();
  onTestFinished(held.open);
  async function* pieces() {
    yield "So far ";
    yield await held.wait("and no further.");
  }
  oski.model.script = () => say(pieces());
  const asked = await oski.slack.mention("think hard");
  await until(() => textsAfter(oski.slack, asked)[0]?.includes("So far"));
  const [{ id }] = await oski.teamSql("SELECT id FROM tasks ORDER BY seq DESC LIMIT 1");
  return { asked, id };
}

test("a call under way is no one's spend, and once stopped its estimate stands apart everywhere", async () => {
  const { slack, api, model } = oski;
  const { asked, id } = await startCall();
  expect((await api("GET", `/tasks/${id}`)).body.costUsd).toBe(0);
  expect(await budget()).toMatchObject({ spentUsd: 0, weekUsd: 0 });
  for (const path of ["/", "/spend", "/tasks", `/tasks/${id}`]) {
    expect(await pageText(path), path).not.toMatch(/\$0\.\d*[1-9]/);
  }

  await slack.pressStop(asked);
  const footer = await answerTo(slack, asked);
  const { usage } = model.requests.at(-1);
  const confirmedUsd = (usage.input_tokens * 2 + usage.cache_creation_input_tokens * 2.5) / 1e6;
  const spend = { confirmedUsd: expect.closeTo(confirmedUsd, 9), estimatedUsd: OUTPUT_LIMIT_USD };
  const bothUsd = expect.closeTo(confirmedUsd + OUTPUT_LIMIT_USD, 9);
  expect((await api("GET", `/tasks/${id}`)).body).toMatchObject({ cost: spend, costUsd: bothUsd });
  expect(await budget()).toEqual({
    today: spend,
    week: spend,
    spentUsd: bothUsd,
    weekUsd: bothUsd,
    capUsd: 2,
  });

  await slack.openHome("UMEMBER");
  const shown = {
    footer,
    cost: await command(slack, "cost"),
    status: await command(slack, "status"),
    appHome: visibleText(await until(() => slack.homes.get("UMEMBER"))),
    home: await pageText("/"),
    tasks: await pageText("/tasks"),
    task: await pageText(`/tasks/${id}`),
    spend: await pageText("/spend"),
    cli: (await cliOf(oski).run("status")).stdout,
  };
  const words = `${formatUsd((await budget()).today.confirmedUsd)} (+ up to $0.0819 estimated)`;
  for (const [where, text] of Object.entries(shown)) expect(text, where).toContain(words);
  expect(shown.spend).toContain(`Last 30 days ${words}`);
});

test("a call that a crash cut off is an estimate, which follows a new time zone and counts against the cap", async () => {
  const before = (await budget()).today;
  const { id } = await startCall();
  await oski.kill();
  oski.model.script = () => "Done.";
  await oski.restart();
  await until(async () => (await oski.api("GET", `/tasks/${id}`)).body.state === "done");
  const { today } = await budget();
  expect(today.confirmedUsd - before.confirmedUsd).toBeCloseTo(oski.model.requests.at(-1).costUsd, 8);
  expect(today.estimatedUsd - before.estimatedUsd).toBeGreaterThan(OUTPUT_LIMIT_USD);

  // At any hour, one of these zones has another date than UTC.
  for (const timezone of ["Pacific/Kiritimati", "Pacific/Pago_Pago"]) {
    await oski.api("PATCH", "/settings", { timezone, dailyUsdCap: 0.2 });
    expect((await budget()).today).toEqual(today);
  }
  expect((await runTask(oski, "one more")).waitingFor).toBe("budget");
});
