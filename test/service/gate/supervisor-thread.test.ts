import { expect, test } from "vitest";
import { pingsOf, shareOski, until, visibleText } from "../../support/index.ts";
import { actionIdOf, answerTo, cardAfter, draft } from "../conversation.ts";

const oski = shareOski();

const lastSupervised = () => oski.model.requests.findLast((request) => request.isOneShot).text;

async function agreeTo(offer, text) {
  const { slack, model } = oski;
  model.script = () => offer;
  const asked = await slack.mention("what should we do?");
  await answerTo(slack, asked);
  model.script = draft(text);
  await slack.say("yes please", { thread: asked });
  return asked;
}

test("the supervisor sees what was agreed, also after an edit, and the action does not keep it", async () => {
  const card = await cardAfter(
    oski.slack,
    await agreeTo("Shall I announce the Friday launch?", "We launch."),
  );
  expect(lastSupervised()).toMatch(/yes please.*Shall I announce the Friday launch/s);
  const input = { channel: "#general", text: "We launch soon." };
  const edited = await oski.api("POST", `/actions/${actionIdOf(card)}/edit`, { version: 1, input });
  expect(lastSupervised()).toMatch(/We launch soon.*Shall I announce the Friday launch/s);
  expect(JSON.stringify(edited.body)).not.toContain("Friday");
});

test("of a long thread it sees the end", async () => {
  await cardAfter(
    oski.slack,
    await agreeTo(`First words. ${"Filler. ".repeat(1200)}Shall I post?`, "Posted."),
  );
  expect(lastSupervised()).toContain("Shall I post?");
  expect(lastSupervised()).not.toContain("First words");
  expect(lastSupervised().length).toBeLessThan(6000);
});

test("a name in the thread does not let an unattended post notify that person", async () => {
  await oski.api("POST", "/trust/grant", { category: "slack_post_draft" });
  await agreeTo("Shall I chase <@UMEMBER2>?", "Chasing <@UMEMBER2>");
  const post = await until(() =>
    oski.slack.postsIn("CGENERAL").find((each) => visibleText(each).includes("Chasing")),
  );
  expect([lastSupervised().includes("Shall I chase"), pingsOf(post)]).toEqual([true, []]);
});
