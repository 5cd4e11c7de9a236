import { beforeEach, expect, test } from "vitest";
import { shareOski, until, visibleText } from "../../support/index.ts";
import { actionIdOf, cardAfter, command, draft, replyTo, trustOf } from "../conversation.ts";
import { signIn } from "../pages/visitor.ts";

const oski = shareOski();

beforeEach(async () => {
  oski.slack.heal();
  await oski.advanceClock(600_000);
  await oski.idle();
  await oski.api("POST", "/resume");
  await command(oski.slack, "status", { user: "UADMIN" });
});

/** Slack still delivers what people say and click, and answers no call. What Oski knew has grown old. */
async function outage() {
  await oski.idle();
  oski.slack.fail("*", () => ({ status: 503 }));
  await oski.advanceClock(120_000);
}

async function privateDraft() {
  oski.model.script = draft("Hush");
  const asked = await oski.slack.mention("announce it", { channel: "CSECRET" });
  return { asked, card: await cardAfter(oski.slack, asked) };
}

const isPaused = async () => (await oski.api("GET", "/status")).body.paused;
const stateOf = async (card) => (await oski.api("GET", `/actions/${actionIdOf(card)}`)).body.state;

test.each([
  ["REST", () => oski.api("POST", "/pause")],
  ["a mention", () => oski.slack.mention("pause", { user: "UADMIN" })],
  ["a slash command", () => oski.slack.command("pause", { user: "UADMIN" })],
  [
    "a mention that follows one that Oski could not serve",
    async () => {
      await oski.slack.mention("grant write_file", { user: "UADMIN" });
      await oski.slack.mention("pause", { user: "UADMIN" });
    },
  ],
])("pause works through %s", async (_name, pause) => {
  await outage();
  await pause();
  await until(isPaused);
});

test.each([
  ["REST", ({ card }) => oski.api("POST", `/actions/${actionIdOf(card)}/decision`, { decision: "reject" })],
  ["a typed word", ({ asked }) => oski.slack.say("reject", { thread: asked })],
  ["the button, whose form cannot open", ({ card }) => oski.slack.click(card, "Reject")],
])("a private action is rejected through %s", async (_name, reject) => {
  const proposed = await privateDraft();
  await outage();
  await reject(proposed);
  await until(async () => (await stateOf(proposed.card)) === "rejected");
});

test("the console pauses and rejects, and neither resumes nor approves", async () => {
  const [admin, member] = [await signIn(oski, "UADMIN"), await signIn(oski, "UMEMBER")];
  const { card } = await privateDraft();
  const path = `/approvals/${actionIdOf(card)}`;
  await outage();
  expect([(await admin.get("/trust")).status, (await member.get(path)).status]).toEqual([200, 200]);
  await admin.post("/trust", { intent: "pause" });
  await admin.press(await admin.get("/trust"), "Resume");
  expect(await isPaused()).toBe(true);
  await member.post(path, { intent: "approve", version: "1" });
  expect(await stateOf(card)).toBe("pending");
  await member.post(path, { intent: "reject", version: "1" });
  expect(await stateOf(card)).toBe("rejected");
});

test("a `resume` that had to wait for Slack does not end a later pause", async () => {
  await outage();
  const resume = await oski.slack.mention("resume", { user: "UADMIN" });
  await oski.slack.mention("pause", { user: "UADMIN" });
  await until(isPaused);
  oski.slack.heal();
  await oski.advanceClock(600_000);
  expect([await replyTo(oski.slack, resume), await isPaused()]).toEqual([
    expect.stringContaining("Still paused"),
    true,
  ]);
});

test("a typed rejection does not wait for another action's card", async () => {
  const submit = (action) => oski.api("POST", "/actions", { agentId: "ci", category: "deploy", action });
  const { actionId } = (await submit("Deploy the shop")).body;
  const card = await until(() => oski.slack.posts.find((post) => visibleText(post).includes(actionId)));
  await outage();
  const before = oski.slack.callsTo("chat.postMessage").length;
  oski.slack.heal();
  oski.slack.fail("chat.postMessage", () => ({ status: 503 }));
  await submit("Deploy the blog");
  await until(() => oski.slack.callsTo("chat.postMessage").length > before);
  await oski.slack.say("reject", { thread: card, user: "UADMIN" });
  await until(async () => (await stateOf(card)) === "rejected");
});

test.each([
  ["a mention", () => oski.slack.mention("revoke write_file", { user: "UADMIN" })],
  ["REST", () => oski.api("POST", "/trust/revoke", { category: "write_file" })],
])("a `grant` that had to wait for Slack neither delays nor ends a revoke by %s", async (_name, revoke) => {
  const isGranted = async () => (await trustOf(oski, "write_file")).granted;
  await oski.api("POST", "/trust/grant", { category: "write_file" });
  await outage();
  const grant = await oski.slack.mention("grant write_file", { user: "UADMIN" });
  await oski.advanceClock(1000);
  await revoke();
  await until(async () => !(await isGranted()));
  oski.slack.heal();
  await oski.advanceClock(600_000);
  expect([await replyTo(oski.slack, grant), await isGranted()]).toEqual([
    expect.stringContaining("Not granted"),
    false,
  ]);
});

test("`stop` cancels a private draft", async () => {
  const { asked, card } = await privateDraft();
  await outage();
  await oski.slack.say("stop", { thread: asked });
  await until(async () => (await stateOf(card)) === "cancelled");
});

test('"This was wrong" takes back a release', async () => {
  const submitted = await oski.api("POST", "/actions", { agentId: "ci", category: "ship", action: "Ship" });
  const card = await until(() =>
    oski.slack.posts.find((post) => visibleText(post).includes(submitted.body.actionId)),
  );
  await oski.slack.click(card, "Approve");
  await outage();
  await oski.slack.click(card, "This was wrong");
  expect(await stateOf(card)).toBe("cancelled");
});

test("an outage gives no one a right, and no yes rests on old rights", async () => {
  const { card } = await privateDraft();
  await outage();
  await oski.slack.command("pause", { user: "UMEMBER" });
  await oski.slack.command(`reject ${actionIdOf(card)}`, { user: "UADMIN" });
  await oski.slack.click(card, "Approve");
  expect([await isPaused(), await stateOf(card)]).toEqual([false, "pending"]);
});
