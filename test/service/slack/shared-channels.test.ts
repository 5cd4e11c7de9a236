import { expect, test } from "vitest";
import { gate, shareOski, startOski, until, visibleText } from "../../support/index.ts";
import {
  actionIdOf,
  answerTo,
  callThenReport,
  cardAfter,
  command,
  draft,
  HOUR,
  labelsOf,
} from "../conversation.ts";

const oski = shareOski({ clock: "2027-06-01T12:10:00Z" });
const STAFF = ["UBOT", "UADMIN", "UMEMBER", "UMEMBER2"];
let channels = 0;
const newChannel = () => oski.slack.addChannel(`CTEAM${++channels}`, `team-${channels}`, STAFF);
const saying = (text, channel, { slack } = oski) =>
  slack.postsIn(channel).filter((post) => visibleText(post).includes(text));
const actionOf = async (card) => (await oski.api("GET", `/actions/${actionIdOf(card)}`)).body;

async function schedule(input) {
  oski.model.script = callThenReport("schedule_task", { text: "Read the payroll", ...input });
  const asked = await oski.slack.mention("schedule it");
  await oski.slack.click(await cardAfter(oski.slack, asked), "Approve");
  return (await answerTo(oski.slack, asked)).match(/schedule (\d+)/)[1];
}

async function nextHour(answer) {
  oski.model.script = () => answer;
  await oski.advanceClock(HOUR);
  await oski.cron();
  await oski.idle();
}

test("a schedule is held while its channel is shared, and its owner is told once how to go on", async () => {
  const channel = newChannel();
  const number = await schedule({ cron: "0 * * * *", channel: channel.id });
  channel.isShared = true;
  const calls = oski.model.requests.length;
  for (const _ of [1, 2, 3, 4]) await nextHour("Payroll A");
  expect(oski.slack.postsIn(channel.id)).toEqual([]);
  expect(oski.model.requests).toHaveLength(calls);
  expect(saying("is held", "DMEMBER").map(visibleText)).toEqual([
    expect.stringContaining(`unschedule ${number}`),
  ]);
  expect(await command(oski.slack, "schedules")).toContain("held while its channel is shared");

  channel.isShared = false;
  await nextHour("Payroll B");
  expect(saying("Payroll B", channel.id)).toHaveLength(1);
  await command(oski.slack, `unschedule ${number}`);
});

test("a schedule whose card said that the channel is shared goes on", async () => {
  const number = await schedule({ cron: "0 * * * *", channel: "#shared" });
  await nextHour("For our partners");
  expect(saying("For our partners", "CSHARED")).toHaveLength(1);
  await command(oski.slack, `unschedule ${number}`);
});

test("a one-off for a channel that has become shared goes to its owner", async () => {
  const channel = newChannel();
  await schedule({ at: new Date(oski.now() + HOUR / 2).toISOString().slice(0, 16), channel: channel.id });
  channel.isShared = true;
  await nextHour("Payroll C");
  expect(oski.slack.postsIn(channel.id)).toEqual([]);
  expect(saying("Payroll C", "DMEMBER")).toHaveLength(1);
});

test("a draft waits again if its channel has become shared, and is posted once that is approved", async () => {
  const { slack, model } = oski;
  const channel = newChannel();
  model.script = draft("Our margin is 40%", channel.id);
  const card = await cardAfter(slack, await slack.mention("tell them"));
  const unwarned = { ...card };
  channel.isShared = true;
  await slack.click(card, "Approve");
  await oski.idle();
  expect(slack.postsIn(channel.id)).toEqual([]);
  expect(visibleText(card)).toContain("People from another organisation can read");

  await slack.click(unwarned, "Approve");
  expect((await actionOf(card)).state).toBe("pending");
  await slack.click(card, "Approve");
  await until(() => saying("Our margin is 40%", channel.id));
  await oski.idle();
});

test.each([
  ["draft", "slack_post_draft", {}],
  ["schedule", "schedule_task", { cron: "0 9 1 1 *" }],
])("saving an edit does not approve a %s whose channel was shared after its card", async (_, tool, input) => {
  const { slack, model } = oski;
  const channel = newChannel();
  model.script = callThenReport(tool, { ...input, channel: channel.id, text: "Our margin" });
  const card = await cardAfter(slack, await slack.mention("tell them"));
  channel.isShared = true;
  await oski.advanceClock(120_000);
  await slack.click(card, "Edit");
  await slack.submitModal({ text: "Our margin is 45%" });
  await until(async () => (await actionOf(card)).version === 2);
  await oski.idle();
  expect((await actionOf(card)).state).toBe("pending");
  expect(visibleText(card)).toContain("People from another organisation can read");
});

test.each([
  ["draft", "slack_post_draft", {}],
  ["schedule", "schedule_task", { cron: "0 9 1 1 *" }],
])("a grant does not free a %s for a shared channel", async (_, category, input) => {
  const { slack, model, api } = oski;
  await api("POST", "/trust/grant", { category });
  model.script = callThenReport(category, { ...input, channel: "#shared", text: "Our costs" });
  const card = await cardAfter(slack, await slack.mention("tell them"));
  await api("POST", "/trust/revoke", { category });
  expect(await actionOf(card)).toMatchObject({ state: "pending", rule: "shared" });
  expect(saying("Our costs", "CSHARED")).toEqual([]);
});

test.each([
  ["answer", () => "The secret is out"],
  ["card", draft("The secret is out")],
])("a task's %s goes by direct message if its channel was shared meanwhile", async (_, script) => {
  const { slack, model } = oski;
  const channel = newChannel();
  const before = saying("The secret is out", "DMEMBER").length;
  const held = gate();
  model.script = async (request) => script(await held.wait(request));
  await slack.mention("look it up", { channel: channel.id });
  await held.reached;
  channel.isShared = true;
  await oski.advanceClock(20_000);
  held.open();
  await until(() => [
    ...saying("The secret", channel.id),
    ...saying("The secret is out", "DMEMBER").slice(before),
  ]);
  await oski.idle();
  expect(saying("The secret", channel.id)).toEqual([]);
  expect(saying("The secret is out", "DMEMBER")).toHaveLength(before + 1);
  expect([...slack.statuses.values()]).not.toContain("processing");
});

test("a card in a channel that has become shared shows nothing new", async () => {
  const { slack, model } = oski;
  const channel = newChannel();
  model.script = draft("Version one");
  const card = await cardAfter(slack, await slack.mention("draft it", { channel: channel.id }));
  channel.isShared = true;
  const edit = { version: 1, input: { channel: "#general", text: "Version two" } };
  await oski.api("POST", `/actions/${actionIdOf(card)}/edit`, edit);
  await oski.idle();
  expect(saying("Version two", channel.id)).toEqual([]);
  expect(labelsOf(saying("Version two", "DMEMBER")[0])).toContain("Approve");
});

test("a quick answer asks Slack nothing about its channel", async () => {
  const channel = newChannel();
  oski.model.script = () => "Quickly.";
  await answerTo(oski.slack, await oski.slack.mention("hello", { channel: channel.id }));
  expect(oski.slack.callsTo("conversations.info").filter(({ args }) => args.channel === channel.id)).toEqual(
    [],
  );
});

test.each([
  ["moves a draft to", "slack_post_draft", { channel: "#general", text: "Hi" }],
  ["rewrites a draft for", "slack_post_draft", { channel: "#secret", text: "Hi" }],
  ["moves a schedule to", "schedule_task", { channel: "#general", text: "Hi", cron: "0 9 1 1 *" }],
])("an editor who %s a private channel must be in it", async (_, tool, input) => {
  const { slack, model } = oski;
  model.script = callThenReport(tool, input);
  const card = await cardAfter(slack, await slack.mention("do it"));
  const editAs = async (user) => {
    await slack.click(card, "Edit", user);
    return slack.submitModal({ channel: "CSECRET", text: "My own words" }, user);
  };
  expect(JSON.stringify((await editAs("UMEMBER2")).body)).toContain("you are not in it");
  expect(await actionOf(card)).toMatchObject({ state: "pending", version: 1 });
  await editAs("UMEMBER");
  await until(async () => (await actionOf(card)).version === 2);
  await oski.idle();
});

test("once the team's channel is shared, standing jobs, notices and cards stay out of it", async () => {
  const team = await startOski({
    clock: "2027-06-04T12:00:00Z",
    settings: { OSKI_CRON_ENABLED: "true", OSKI_HEARTBEAT_ENABLED: "true" },
  });
  await team.cron();
  team.slack.channels.get("COPS").isShared = true;
  await team.api("POST", "/actions", { agentId: "ci", category: "deploy", action: "Deploy the merger page" });
  await team.setClock("2027-06-04T16:01:00Z");
  await team.cron();
  await team.idle();
  expect(team.slack.postsIn("COPS")).toEqual([]);
  for (const news of ["is held", "Oski is online.", "not getting their cards"])
    expect(saying(news, "DADMIN", team)).toHaveLength(1);
});
