import { expect, test } from "vitest";
import { shareOski, until, visibleText } from "../../support/index.ts";
import { decide, newAgent } from "../agents/agent.ts";
import { actionIdOf, answerTo, callThenReport, cardAfter, draft } from "../conversation.ts";

const oski = shareOski();
const retries = () => oski.logs.filter(({ job }) => job === "run_action").length;
const actionOf = async (card) => (await oski.api("GET", `/actions/${actionIdOf(card)}`)).body;

test.each([
  ["a typed reject", (card) => oski.slack.say("reject wrong date", { thread: card })],
  ["a rejection through REST", (card) => decide(oski, actionIdOf(card), "reject")],
  ["a cancel through REST", (card) => oski.api("POST", `/actions/${actionIdOf(card)}/cancel`)],
])("%s stops an approved draft that Slack had put off", async (text, sayNo) => {
  const { slack } = oski;
  oski.model.script = draft(text);
  const asked = await slack.mention("announce it");
  const card = await cardAfter(slack, asked);
  const before = retries();
  slack.fail(
    "chat.postMessage",
    ({ args }) => args.channel === "CGENERAL" && { status: 429, retryAfterSeconds: 600 },
  );
  await slack.click(card, "Approve");
  await until(() => retries() > before);
  await sayNo(card);
  await oski.idle();
  slack.heal();
  await oski.advanceClock(700_000);
  await answerTo(slack, asked);
  await oski.idle();
  expect(slack.postsIn("CGENERAL")).toEqual([]);
  expect((await actionOf(card)).state).toBe("cancelled");
});

test("a rejection of an agent's released action says what takes it back", async () => {
  const { actionId } = await (await newAgent(oski)).submit();
  await decide(oski, actionId);
  const { status, body } = await decide(oski, actionId, "reject");
  expect([status, body.error.message]).toEqual([409, expect.stringContaining(`oski wrong ${actionId}`)]);
});

test("a schedule that is marked wrong says that it stays, and how to remove it", async () => {
  const { slack } = oski;
  oski.model.script = callThenReport("schedule_task", { text: "Chase", cron: "0 9 * * 1" });
  const asked = await slack.mention("schedule it");
  const card = await cardAfter(slack, asked);
  await slack.click(card, "Approve");
  await until(() => visibleText(card).includes("This was wrong"));
  await slack.click(card, "This was wrong");
  await until(() => visibleText(card).includes("Marked wrong"));
  expect(visibleText(card)).toMatch(/unschedule 1.*did not undo it/s);
});
