import { expect, test } from "vitest";
import { startOski, until, visibleText } from "../../support/index.ts";
import { answerTo, callThenReport } from "../conversation.ts";
import { CODEGEN, install } from "./support.ts";

test("a generated tool finds a restricted folder only for its readers, who are answered in private", async () => {
  const oski = await startOski({ settings: CODEGEN, files: { "hr/pay.md": "Salary is 90210" } });
  const { slack, model } = oski;
  await oski.api("PUT", "/access/hr", { users: ["UMEMBER"] });
  await install(oski, "find_pay", 'return context.files.search({ query: "Salary" });');
  model.script = callThenReport("call_tool", { name: "find_pay", input: {} });

  expect(await answerTo(slack, await slack.mention("go on", { user: "UMEMBER2" }))).toContain('"results":[]');
  await slack.mention("go on", { user: "UMEMBER" });
  const answer = await until(() => slack.posts.find((post) => visibleText(post).includes("90210")));
  expect(answer.channel).toBe("DMEMBER");
});
