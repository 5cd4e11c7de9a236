import { createHmac } from "node:crypto";
import { WebClient } from "@slack/web-api";
import { afterEach, beforeEach, expect, test } from "vitest";
import { pingsOf, type SlackStandIn, startSlack, visibleText } from "../../../src/dev/stand-ins/index.ts";
import { type Exchange, type Listening, listen } from "../../../src/dev/stand-ins/server.ts";

const plain = (text) => ({ type: "plain_text", text });
const section = (text) => ({ type: "section", text: { type: "mrkdwn", text } });
const buttons = (label) => ({
  type: "actions",
  elements: [{ type: "button", action_id: "go", value: "1", text: plain(label) }],
});
const metadata = { event_type: "reply", event_payload: { id: 1 } };

let slack: SlackStandIn;
let receiver: Listening;
let received: Exchange[];
let web: WebClient;
let now = 1_800_000_000_000;
const connect = (token) =>
  new WebClient(token, {
    slackApiUrl: slack.apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logLevel: "error",
  });
const post = (args) => web.chat.postMessage({ channel: "COPS", ...args });

beforeEach(async () => {
  received = [];
  receiver = await listen(async (exchange) => {
    received.push(exchange);
    exchange.response.end();
  });
  slack = await startSlack({ now: () => now });
  slack.connect(receiver.url);
  web = connect(slack.botToken);
});
afterEach(() => Promise.all([slack.stop(), receiver.stop()]));

test.each([
  [{ channel: "CELSEWHERE", text: "a" }, "not_in_channel"],
  [{ channel: "CNONE", text: "a" }, "channel_not_found"],
  [{ text: "" }, "no_text"],
  [{ text: "a", markdown_text: "a" }, "markdown_text_conflict"],
  [{ markdown_text: "a".repeat(12_001) }, "msg_too_long"],
  [{ blocks: Array(51).fill(section("a")) }, "invalid_blocks"],
  [{ blocks: [section("a".repeat(3001))] }, "invalid_blocks"],
  [{ blocks: [buttons("a".repeat(76))] }, "invalid_blocks"],
  [{ blocks: Array(2).fill({ type: "markdown", text: "a".repeat(6001) }) }, "invalid_blocks"],
])("refuses bad post %#", async (args, error) => {
  await expect(post(args)).rejects.toThrow(error);
  expect(slack.posts).toEqual([]);
});

test("checks tokens and scopes, and keeps workspaces apart", async () => {
  await expect(connect("xoxb-wrong").auth.test()).rejects.toThrow("invalid_auth");
  slack.scopes.delete("groups:history");
  expect((await web.auth.test()).response_metadata.scopes).toEqual([...slack.scopes]);
  await expect(web.conversations.history({ channel: "CSECRET" })).rejects.toThrow("missing_scope");
  const second = slack.addWorkspace("TSECOND");
  const grant = {
    client_id: slack.app.clientId,
    client_secret: slack.app.clientSecret,
    code: second.authorize(),
  };
  const { access_token } = await connect(undefined).oauth.v2.access(grant);
  await connect(access_token).chat.postMessage({ channel: "#ops", text: "hi" });
  expect([slack.posts.length, second.posts.length]).toEqual([0, 1]);
  await expect(connect(undefined).oauth.v2.access(grant)).rejects.toThrow("invalid_code");
});

test("delivers a mention twice, signed, and a direct message once", async () => {
  await slack.mention("hi");
  await slack.dm("<@UBOT> hi");
  const payloads = received.map(({ body }) => JSON.parse(body));
  expect(payloads.map(({ event }) => event.type).sort()).toEqual(["app_mention", "message", "message"]);
  expect(new Set(payloads.map(({ event_id }) => event_id)).size).toBe(3);
  const [{ headers, body }] = received;
  const digest = createHmac("sha256", slack.signingSecret)
    .update(`v0:${now / 1000}:${body}`)
    .digest("hex");
  expect(headers["x-slack-signature"]).toBe(`v0=${digest}`);
});

test("pages a thread, shows metadata only on request, and rations reads", async () => {
  const root = slack.write("root");
  const replies = Array.from({ length: 20 }, (_, index) => slack.write(`${index}`, { thread: root }));
  await post({ text: "answer", thread_ts: root.ts, metadata });
  const read = (args) => web.conversations.replies({ channel: "COPS", ts: root.ts, ...args });
  const oldest = replies[18].ts;
  expect((await read({ oldest })).messages.map((one) => [one.text, one.metadata])).toEqual([
    ["root", undefined],
    ["19", undefined],
    ["answer", undefined],
  ]);
  expect((await read({ include_all_metadata: true })).messages.at(-1).metadata).toEqual(metadata);
  expect((await web.conversations.history({ channel: "COPS" })).messages).toMatchObject([
    { reply_count: 21 },
  ]);
  slack.features.rationedHistory = true;
  const first = await read({});
  expect(first.messages).toHaveLength(15);
  await expect(read({})).rejects.toMatchObject({ retryAfter: 60 });
  now += 60_000;
  expect((await read({ cursor: first.response_metadata.next_cursor })).messages[1].text).toBe("14");
});

test("holds a stream to its rules", async () => {
  const root = slack.write("root");
  const start = { channel: "COPS", thread_ts: root.ts };
  await expect(web.chat.startStream(start)).rejects.toThrow("missing_recipient");
  const { channel, ts } = await web.chat.startStream({
    ...start,
    recipient_team_id: "THOME",
    recipient_user_id: "UMEMBER",
  });
  await web.chat.appendStream({ channel, ts, markdown_text: "one " });
  await expect(web.chat.update({ channel, ts, text: "x" })).rejects.toThrow("streaming_state_conflict");
  await web.chat.stopStream({ channel, ts, markdown_text: "two", blocks: [section("a &amp; b")] });
  await expect(web.chat.appendStream({ channel, ts, markdown_text: "x" })).rejects.toThrow(
    "not_in_streaming",
  );
  expect(slack.repliesTo(root).map(visibleText)).toEqual(["one two\na & b"]);
});

test("plays a click, a modal and a response URL", async () => {
  await post({ text: "card", blocks: [buttons("Edit")] });
  const { payload } = await slack.click(slack.posts[0], "Edit", "UADMIN");
  const input = {
    type: "input",
    block_id: "b",
    label: plain("Text"),
    element: { type: "plain_text_input", action_id: "a" },
  };
  const open = {
    trigger_id: payload.trigger_id,
    view: { type: "modal", title: plain("Edit"), submit: plain("Save"), blocks: [input] },
  };
  await web.views.open(open);
  await expect(web.views.open(open)).rejects.toThrow("exchanged_trigger_id");
  expect((await slack.submitModal({ Text: "Friday" }, "UADMIN")).payload.view.state.values.b.a.value).toBe(
    "Friday",
  );
  await fetch(payload.response_url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ text: "No.", replace_original: false }),
  });
  expect(slack.ephemerals).toMatchObject([{ onlyFor: "UADMIN", text: "No." }]);
  await slack.command("status");
  expect(received.map(({ url }) => url.pathname)).toEqual([
    "/slack/interactions",
    "/slack/interactions",
    "/slack/commands",
  ]);
});

test("fails on demand, also after storing", async () => {
  for (const fault of [{ status: 429 }, { status: 500 }, { error: "fatal_error" }, { drop: "after" }]) {
    slack.fail("chat.postMessage", fault);
    await expect(post({ text: JSON.stringify(fault) })).rejects.toThrow();
  }
  await post({ text: "healed" });
  expect(slack.posts.map(visibleText)).toEqual(['{"drop":"after"}', "healed"]);
});

test("gives a sign-in page for a file without the token", async () => {
  const { events } = await slack.shareFile("look", { name: "a.txt", content: "notes" });
  const { file } = await web.files.info({ file: events[0].event.files[0].id });
  const download = async (token) =>
    (await fetch(file.url_private, { headers: { authorization: `Bearer ${token}` } })).text();
  expect(await download(slack.botToken)).toBe("notes");
  expect(await download("wrong")).toContain("Sign in");
});

test("lists whom a message pings", () => {
  const blocks = [section("@here <@UADMIN> &lt;!everyone&gt;"), { type: "header", text: plain("<@UGUEST>") }];
  expect(pingsOf({ text: "<!channel>", blocks })).toEqual(["channel", "UADMIN", "here"]);
});
