import { afterEach, expect, test } from "vitest";
import { shareOski, until, visibleText } from "../../support/index.ts";
import { actionIdOf, draft, labelsOf } from "../conversation.ts";

const oski = shareOski();
afterEach(() => oski.slack.heal());

/** Slack shows the next card and loses its reply. Until `heal`, Oski cannot find out that it is there. */
async function unconfirmedCard(text, cause) {
  const { slack } = oski;
  slack.fail("chat.postMessage", ({ args }) =>
    JSON.stringify(args).includes("Needs approval") ? { drop: "after" } : undefined,
  );
  for (const method of ["conversations.history", "conversations.replies"])
    slack.fail(method, () => ({ status: 500 }));
  await cause();
  return until(() =>
    slack.posts.find((post) => labelsOf(post).includes("Approve") && visibleText(post).includes(text)),
  );
}

const byTask = (text) => () => {
  oski.model.script = draft(text);
  return oski.api("POST", "/tasks", { text: "announce it" });
};
const byMention = (text) => () => {
  oski.model.script = draft(text);
  return oski.slack.mention("announce it");
};
const byAgent = (action) => () => oski.api("POST", "/actions", { agentId: "ci", category: "deploy", action });

test.each([
  ["send it", "a task's card in the team's channel", byTask, "succeeded"],
  ["reject", "an outside agent's card", byAgent, "rejected"],
  ["<@UBOT> approve", "an outside agent's card", byAgent, "released"],
  ["send it", "a card in a thread", byMention, "succeeded"],
])("`%s` decides %s before Slack has confirmed it", async (word, _, cause, state) => {
  const text = `Ship ${crypto.randomUUID().slice(0, 6)}`;
  const card = await unconfirmedCard(text, cause(text));
  await oski.slack.say(word, { thread: card, user: "UMEMBER2" });
  oski.slack.heal();
  await until(async () => (await oski.api("GET", `/actions/${actionIdOf(card)}`)).body.state === state);
  expect(oski.slack.posts.filter((post) => visibleText(post).includes(`|${actionIdOf(card)}>`))).toHaveLength(
    1,
  );
});
