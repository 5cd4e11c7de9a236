import { beforeEach, describe, expect, test } from "vitest";
import { gate, say, shareOski, until, visibleText } from "../../support/index.ts";
import { actionIdOf, cardAfter, command, DAY, draft, textsAfter, whisperedTo } from "../conversation.ts";
import { signIn } from "../pages/visitor.ts";

const oski = shareOski();
let channels = 0;
const newChannel = (members, fields?) =>
  oski.slack.addChannel(`CROOM${++channels}`, `room-${channels}`, ["UBOT", ...members], fields);
const actionOf = async (card) => (await oski.api("GET", `/actions/${actionIdOf(card)}`)).body;

beforeEach(() => oski.slack.heal());

async function draftIn(channel, options = {}) {
  oski.model.script = draft("The merger is on");
  const asked = await oski.slack.mention("announce it", { channel: channel.id, ...options });
  const card = await cardAfter(oski.slack, asked);
  await oski.idle();
  return { asked, card };
}

describe("an action whose channel is made private later", () => {
  test("is seen and decided only by that channel's members", async () => {
    const channel = newChannel(["UMEMBER"]);
    const { card } = await draftIn(channel);
    const id = actionIdOf(card);
    const [insider, outsider] = [await signIn(oski, "UMEMBER"), await signIn(oski, "UMEMBER2")];
    expect((await outsider.get("/approvals")).text).toContain(id);

    channel.kind = "group";
    await oski.advanceClock(120_000);
    expect(await command(oski.slack, "pending", { channel: "CGENERAL" })).not.toContain(id);
    expect((await outsider.get("/approvals")).text).not.toContain(id);
    expect((await outsider.get(`/approvals/${id}`)).status).toBe(404);
    expect(await command(oski.slack, `approve ${id}`, { user: "UMEMBER2" })).toContain("no action");
    expect(await command(oski.slack, "pending", { channel: channel.id })).toContain(id);
    expect((await insider.get(`/approvals/${id}`)).text).toContain("announce it");
  });

  test("goes, without its conversation, to those who may decide it if no one there may", async () => {
    const channel = newChannel(["UMEMBER"]);
    const { card } = await draftIn(channel);
    await oski.teamSql(`UPDATE actions SET verdict = 'escalate' WHERE id = '${actionIdOf(card)}'`);
    channel.kind = "group";
    await oski.advanceClock(Date.parse((await actionOf(card)).expiresAt) - oski.now() - DAY / 2);
    await oski.idle();
    const sent = oski.slack.postsIn("DADMIN").map(visibleText).join();
    expect(sent).toContain(actionIdOf(card));
    expect(sent).not.toContain("announce it");
  });
});

test("a public action can be rejected from elsewhere while Slack is down", async () => {
  const { card } = await draftIn(newChannel(["UMEMBER"]));
  await command(oski.slack, "help", { user: "UMEMBER2" });
  await oski.advanceClock(120_000);
  oski.slack.fail("*", () => ({ status: 503 }));
  await oski.slack.command(`reject ${actionIdOf(card)}`, { user: "UMEMBER2" });
  expect((await actionOf(card)).state).toBe("rejected");
});

test("a click on a card needs no word from Slack on whether its channel is private", async () => {
  const { card } = await draftIn(newChannel(["UMEMBER"]));
  await oski.advanceClock(120_000);
  oski.slack.fail("conversations.info", () => ({ status: 503 }));
  await oski.slack.click(card, "Approve");
  expect((await actionOf(card)).decidedBy).toBe("UMEMBER");
});

test("a stream says no more once its channel is shared, and the answer goes by direct message", async () => {
  const { slack, model } = oski;
  const channel = newChannel(["UMEMBER"]);
  const [shared, end] = [gate(), gate()];
  async function* words() {
    yield "First part. ";
    yield await shared.wait("The margin is 40%. ");
    yield await end.wait("That is all.");
  }
  model.script = () => say(words());
  const asked = await slack.mention("look it up", { channel: channel.id });
  await until(() => textsAfter(slack, asked).join().includes("First part."));
  channel.isShared = true;
  await oski.advanceClock(20_000);
  const since = slack.calls.length;
  const callsThere = () => slack.calls.slice(since).filter(({ args }) => args.channel === channel.id);
  shared.open();
  await until(callsThere);
  end.open();
  await until(() => slack.postsIn("DMEMBER").map(visibleText).join().includes("The margin is 40%."));
  await oski.idle();
  expect(JSON.stringify(callsThere())).not.toContain("The margin");
  expect(slack.postsIn(channel.id)).toEqual([]);
});

describe("a report that guests may not ask for", () => {
  const REPORTS = ["rules", "tools", "trust", "pending", "schedules", "status", "cost"];

  test.each(REPORTS)("`%s` is shown only to its asker in a channel that has a guest", async (word) => {
    const { slack } = oski;
    const open = await command(slack, word, { channel: newChannel(["UMEMBER", "UMEMBER2"]).id });
    const before = whisperedTo(slack, "UMEMBER").length;
    const asked = await slack.mention(word, { channel: newChannel(["UMEMBER", "UGUEST"]).id });
    await oski.idle();
    expect(textsAfter(slack, asked)).toEqual([]);
    expect(whisperedTo(slack, "UMEMBER").slice(before)).toEqual([open]);
  });

  function addPeople(prefix, count) {
    const ids = Array.from({ length: count }, (_, index) => `${prefix}${index}`);
    for (const id of ids) oski.slack.users.set(id, { ...oski.slack.users.get("UMEMBER2"), id });
    return ids;
  }

  /** Who reads the reply to `rules` among these people, and how many pages of Slack's list that took. */
  async function askAmong(people) {
    const { slack } = oski;
    await oski.advanceClock(120_000);
    const [whispers, calls] = [whisperedTo(slack, "UMEMBER").length, slack.calls.length];
    const asked = await slack.mention("rules", { channel: newChannel(["UMEMBER", ...people]).id });
    await until(() => whisperedTo(slack, "UMEMBER").length > whispers || textsAfter(slack, asked).length > 0);
    return {
      readBy: textsAfter(slack, asked).length > 0 ? "room" : "asker",
      pages: slack.calls.slice(calls).filter(({ method }) => method === "users.list").length,
    };
  }

  test.each([
    ["users.info", 1],
    ["users.list", 30],
  ])("it is shown only to its asker while %s will not say who the guests are", async (method, count) => {
    oski.slack.fail(method, () => ({ status: 429 }));
    expect((await askAmong(addPeople("UNEW", count))).readBy).toBe("asker");
  });

  test("a large channel is checked against Slack's list", async () => {
    const people = addPeople("UNEW", 30);
    expect(await askAmong(people)).toEqual({ readBy: "room", pages: 1 });
    expect(await askAmong([...people, "UGUEST"])).toEqual({ readBy: "asker", pages: 1 });
  });

  test("a workspace of 20,000 is never listed whole", async ({ onTestFinished }) => {
    const crowd = addPeople("UCROWD", 20_000);
    onTestFinished(() => {
      for (const id of crowd) oski.slack.users.delete(id);
    });
    expect(await askAmong(crowd.slice(-10))).toEqual({ readBy: "room", pages: 0 });
    expect(await askAmong(crowd.slice(-100))).toEqual({ readBy: "asker", pages: 4 });
  });

  test("`help` is for everyone", async () => {
    const channel = newChannel(["UMEMBER", "UGUEST"]).id;
    expect(await command(oski.slack, "help", { channel })).toContain("Ask me anything");
  });
});

test.each([1, 2])("a typed `approve` never decides what lookup %i finds escalated", async (nth) => {
  const { slack, api } = oski;
  const floor = (level) => api("POST", "/trust/floor", { category: "slack_post_draft", level });
  await floor("external");
  const { asked, card } = await draftIn(newChannel(["UMEMBER", "UADMIN"], { kind: "group" }));
  await oski.advanceClock(120_000);
  let lookups = 0;
  // A slow answer is too old to be used again.
  slack.fail("conversations.members", () => ({
    stall: ++lookups < nth ? oski.advanceClock(11_000) : lookups === nth && floor("irreversible"),
  }));
  await slack.say("approve", { thread: asked, user: "UADMIN" });
  await until(async () => {
    const { state, verdict } = await actionOf(card);
    return state !== "pending" || verdict === "escalate";
  });
  await oski.idle();
  const { verdict, decidedBy } = await actionOf(card);
  expect(decidedBy).toBe(verdict === "escalate" ? null : "UADMIN");
  if (nth === 1) expect(verdict).toBe("escalate");
});

test("Approve on a card that asked for no confirmation does not decide what has been escalated since", async () => {
  const { slack, api } = oski;
  const floor = (level) => api("POST", "/trust/floor", { category: "slack_post_draft", level });
  await floor("external");
  const { card } = await draftIn(newChannel(["UMEMBER", "UADMIN"]));
  const asFirstShown = structuredClone(card);
  await floor("irreversible");
  await slack.click(asFirstShown, "Approve", "UADMIN");
  await oski.idle();
  expect(await actionOf(card)).toMatchObject({ state: "pending", verdict: "escalate", approvals: [] });
  expect(whisperedTo(slack, "UADMIN").at(-1)).toContain("escalated");

  await slack.click(card, "Approve", "UADMIN");
  await oski.idle();
  expect(await actionOf(card)).toMatchObject({ state: "succeeded" });
});
