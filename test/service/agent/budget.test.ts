import { describe, expect, test } from "vitest";
import { MODELS } from "../../support/harness.ts";
import {
  callTool,
  callTools,
  failMidStream,
  httpError,
  inTurns,
  say,
  startOski,
  until,
  visibleText,
} from "../../support/index.ts";
import { answerTo, cardAfter, command, DAY, draft, HOUR, runTask, textsAfter } from "../conversation.ts";

const costing = (usd) => () => say("Done.", { outputTokens: usd * 10_000 });
const budgetOf = async ({ api }) => (await api("GET", "/status")).body.budget;

async function spendMostOfTheDay(oski) {
  oski.model.script = costing(0.81);
  await runTask(oski, "first");
  await runTask(oski, "second");
  oski.model.script = () => "Done at last.";
}

describe.each(Object.entries(MODELS))("the budget on %s", (provider, [cheap]) => {
  const isAnthropic = provider === "anthropic";
  const start = (options = {}) => startOski({ provider, ...options });
  /** A token of output costs a hundredth of a cent, so a call reserves about $0.82. */
  const PRICEY = { OSKI_MODEL_PRICES: JSON.stringify({ [cheap]: { input: 0.1, output: 100 } }) };

  test("at the cap a task waits, says so, and runs on the team's next day", async () => {
    const oski = await start({
      settings: { ...PRICEY, OSKI_TIMEZONE: "America/New_York" },
      clock: "2027-06-01T22:00:00Z",
    });
    const { slack, model } = oski;
    await spendMostOfTheDay(oski);
    const asked = await slack.mention("one more");
    await until(() => textsAfter(slack, asked).join().includes("wait for the next day"));

    await oski.advanceClock(3 * HOUR);
    await oski.cron();
    await oski.idle();
    expect(model.requests).toHaveLength(2);
    expect(slack.postsIn("COPS").filter((post) => visibleText(post).includes("80%"))).toHaveLength(1);

    await oski.advanceClock(3 * HOUR);
    expect(await answerTo(slack, asked)).toContain("Done at last.");
    expect(await command(slack, "cost")).toMatch(/Today: \$0\.00\d* of \$2\.00\. Last 7 days: \$1\.62/);
  });

  test("a higher cap frees a waiting task", async () => {
    const oski = await start({ settings: PRICEY, clock: "2027-06-01T09:00:00Z" });
    await spendMostOfTheDay(oski);
    const task = await runTask(oski, "one more");
    expect(task).toMatchObject({ state: "waiting", waitingFor: "budget" });
    await oski.restart({ OSKI_DAILY_USD_CAP: "5" });
    await until(async () => (await oski.api("GET", `/tasks/${task.id}`)).body.state === "done");
  });

  test("a task that waits past the end of the next day is cancelled, with a notice", async () => {
    const oski = await start({ settings: PRICEY, clock: "2027-06-01T09:00:00Z" });
    await spendMostOfTheDay(oski);
    const asked = await oski.slack.mention("one more");
    await until(() => textsAfter(oski.slack, asked));
    await oski.api("PATCH", "/settings", { dailyUsdCap: 0.1 });
    await oski.advanceClock(2 * DAY);
    expect(await answerTo(oski.slack, asked)).toContain("past the end of the next day");
  });

  test("nine large reads cannot take the spend past the cap", async () => {
    const prices = { [cheap]: { input: 10, output: 50 } };
    const files = Object.fromEntries(
      Array.from({ length: 9 }, (_, n) => [`${n}.txt`, "some words\n".repeat(3500)]),
    );
    const oski = await start({
      files,
      settings: { OSKI_MODEL_PRICES: JSON.stringify(prices) },
      clock: "2027-06-01T09:00:00Z",
    });
    oski.model.script = () => say("Done.", { outputTokens: 8000 });
    await runTask(oski, "spend some");
    oski.model.script = inTurns(
      callTools(...Object.keys(files).map((file_path) => ["read_file", { file_path }])),
      "Read them.",
    );

    const task = await runTask(oski, "read everything");
    expect((await budgetOf(oski)).spentUsd).toBeLessThan(2);
    // Counted by bytes it could never fit. Only Anthropic's own count can show that it does.
    if (!isAnthropic) return expect(task.reply).toContain("could never fit");
    expect(task).toMatchObject({ state: "waiting", waitingFor: "budget" });
    await oski.advanceClock(DAY);
    await until(async () => (await oski.api("GET", `/tasks/${task.id}`)).body.reply === "Read them.");
    expect((await budgetOf(oski)).spentUsd).toBeLessThan(2);
  });

  test("a task that could never fit fails, and calls no model", async () => {
    const oski = await start({ settings: { OSKI_DAILY_USD_CAP: "0.001" } });
    expect(await runTask(oski, "hello")).toMatchObject({
      state: "failed",
      reply: expect.stringContaining("could never fit"),
    });
    expect(oski.model.requests).toEqual([]);
  });

  test("a task that fails on its third call is charged for the first two", async () => {
    const oski = await start({ clock: "2027-06-01T09:00:00Z" });
    oski.model.script = inTurns(callTool("list_files"), callTool("list_files"), httpError(401));
    const task = await runTask(oski, "hello");
    expect(task).toMatchObject({
      state: "failed",
      reply: expect.stringContaining(`refused ${provider.toUpperCase()}_API_KEY`),
    });
    expect(task.costUsd).toBeCloseTo(oski.model.billedUsd, 8);
    expect((await budgetOf(oski)).spentUsd).toBe(task.costUsd);
    await until(() =>
      oski.slack
        .postsIn("COPS")
        .map(visibleText)
        .join()
        .includes(`refused ${provider.toUpperCase()}_API_KEY`),
    );
  });

  test("a stream that breaks is charged its whole output limit, and its real input if that was told", async () => {
    const oski = await start();
    oski.model.script = () => (oski.model.requests.length === 1 ? failMidStream() : "Done.");
    const task = await runTask(oski, "x ".repeat(40_000));
    expect(task.costUsd).toBeGreaterThan(oski.model.billedUsd);
    const beyondUsd = task.costUsd - oski.model.billedUsd;
    expect(beyondUsd <= 8192 * 0.5e-6).toBe(isAnthropic);
  });

  test("an approved action runs even when the budget is spent", async () => {
    const oski = await start({ settings: PRICEY, clock: "2027-06-01T09:00:00Z" });
    oski.model.script = draft("Ships Friday");
    const card = await cardAfter(oski.slack, await oski.slack.mention("announce"));
    await spendMostOfTheDay(oski);
    await oski.slack.click(card, "Approve");
    await until(() => oski.slack.postsIn("CGENERAL"));
    await until(() => visibleText(card).includes("Done."));
  });
});
