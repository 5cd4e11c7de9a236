import { afterEach, describe, expect, onTestFinished, test } from "vitest";
import { slackManifest } from "../../../src/slack/api/manifest.ts";
import {
  gate,
  notifiedBy,
  pingsOf,
  say,
  shareOski,
  startOski,
  until,
  visibleText,
} from "../../support/index.ts";
import { answerTo, command, textsAfter } from "../conversation.ts";

/** Asks, and has the model send `first` at once and `rest` when the test says. */
async function askInTwoPieces({ slack, model }, first, rest, options = {}) {
  const held = gate();
  onTestFinished(held.open);
  async function* pieces() {
    yield first;
    yield await held.wait(rest);
  }
  model.script = () => say(pieces());
  const asked = await slack.mention("stream", options);
  const isShown = () => until(() => textsAfter(slack, asked)[0]?.includes(first));
  return { asked, isShown, finish: held.open };
}

describe("what Slack may refuse", () => {
  const oski = shareOski();
  const LIMITED = { status: 429, retryAfterSeconds: 600 };
  afterEach(() => {
    oski.slack.heal();
    Object.assign(oski.slack.features, { streaming: true, chunksInEmptyStreams: true });
  });

  test("whoever an answer may notify is in its `text`, even from the end of a long answer", async () => {
    const { slack, model } = oski;
    slack.fail("chat.startStream", () => LIMITED);
    model.script = () => `<@UADMIN2> <!here> ${"a & b ".repeat(1500)} over to <@UADMIN>`;
    const asked = await slack.mention("tell <@UADMIN>");
    await answerTo(slack, asked);
    const [answer] = slack.repliesTo(asked);
    expect([notifiedBy(answer), pingsOf(answer)]).toEqual([["UADMIN"], ["UADMIN"]]);
  });

  test("a stream is rewritten with an answer of many bytes a character, and keeps its footer", async () => {
    const { slack, model } = oski;
    const { asked, isShown, finish } = await askInTwoPieces(oski, "Half ", "x");
    await isShown();
    const [stream] = slack.repliesTo(asked);
    model.script = () => "語".repeat(3000);
    await oski.reset();
    finish();
    await oski.cron();
    expect(await answerTo(slack, asked)).toContain("語".repeat(3000));
    expect(slack.repliesTo(asked).map(({ ts }) => ts)).toEqual([stream.ts]);
  });

  test("a stream that takes no chunks still shows its text", async () => {
    const { slack } = oski;
    slack.features.chunksInEmptyStreams = false;
    const { asked, isShown, finish } = await askInTwoPieces(oski, "Early words ", "and late ones.");
    await isShown();
    const updates = slack.callsTo("chat.update").length;
    finish();
    expect(await answerTo(slack, asked)).toMatch(/^Early words and late ones\./);
    expect(slack.callsTo("chat.update")).toHaveLength(updates);
  });

  test("a rate limit on opening a stream does not delay the answer", async () => {
    const { slack } = oski;
    slack.fail("chat.startStream", () => LIMITED);
    const { asked, finish } = await askInTwoPieces(oski, "Not ", "held up.");
    await until(() => slack.callsTo("chat.startStream").at(-1)?.args.thread_ts === asked.ts);
    finish();
    expect(await answerTo(slack, asked)).toMatch(/^Not held up\./);
  });

  test("a rate limit on closing a stream delays neither the answer nor the next in its thread", async () => {
    const { slack, model } = oski;
    const { asked, isShown, finish } = await askInTwoPieces(oski, "Not ", "held up.");
    await isShown();
    slack.fail("chat.stopStream", () => LIMITED);
    // The worse case: a stream that is still open cannot be deleted either.
    slack.fail("chat.delete", () => ({ error: "cant_delete_message" }));
    finish();
    expect(await answerTo(slack, asked)).toMatch(/^Not held up\./);
    model.script = () => "Next.";
    await slack.mention("and then?", { thread: asked });
    await until(() => textsAfter(slack, asked).some((text) => text.startsWith("Next.")));
    await oski.idle();
    slack.heal();
    await oski.advanceClock(700_000);
    await until(() => textsAfter(slack, asked).length === 2);
  });

  test("a slash command's reply needs no markdown block, keeps its links and pings no one", async () => {
    const { slack } = oski;
    const replyTo = async (text) => {
      await slack.command(text, { user: "UADMIN" });
      return slack.ephemerals.at(-1);
    };
    expect((await replyTo("login")).text).toMatch(/^<http:[^|]+\/login\?token=[^|]+\|Open Oski/);
    await command(slack, "learn: Use a &lt; b &amp;&amp; c, and never &lt;!channel&gt;");
    const rules = await replyTo("rules");
    expect(visibleText(rules)).toContain("a < b && c");
    expect(pingsOf(rules)).toEqual([]);
  });

  test("not_authorized in one channel does not turn streams and statuses off in the others", async () => {
    const { slack } = oski;
    const inGeneral = ({ args }) =>
      (args.channel ?? args.channel_id) === "CGENERAL" && { error: "not_authorized" };
    slack.fail("chat.startStream", inGeneral);
    slack.fail("agents.sessions.setStatus", inGeneral);
    const refused = await askInTwoPieces(oski, "Plain ", "post.", { channel: "CGENERAL" });
    await until(() => slack.calls.filter(({ error }) => error === "not_authorized").length === 2);
    refused.finish();
    await answerTo(slack, refused.asked);
    const { asked, isShown, finish } = await askInTwoPieces(oski, "Streamed ", "words.");
    await isShown();
    await until(() => slack.statuses.get(`COPS:${asked.ts}`) === "processing");
    finish();
  });
});

test("where guests are allowed, the manifest makes an app that they can use", async () => {
  const oski = await startOski({ settings: { OSKI_ALLOW_GUESTS: "true" } });
  const { slack } = oski;
  const slackCheck = async () =>
    (await oski.api("GET", "/doctor")).body.checks.find(({ name }) => name === "Slack");
  const before = await slackCheck();

  const { features, oauth_config } = slackManifest(oski.url, { OSKI_ALLOW_GUESTS: true });
  Object.assign(slack.features, { agent: "agent_view" in features, barsGuests: "agent_view" in features });
  slack.scopes.clear();
  for (const scope of oauth_config.scopes.bot) slack.scopes.add(scope);
  expect(await answerTo(slack, await slack.mention("hello", { user: "UGUEST" }))).toMatch(/^Done\./);
  expect(before).toMatchObject({ state: "warning", fix: expect.stringContaining("--guests") });
  expect((await slackCheck()).state).toBe("ok");
});
