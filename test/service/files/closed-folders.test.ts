import { beforeAll, expect, test } from "vitest";
import { callTool, inTurns, shareOski, until, visibleText } from "../../support/index.ts";
import { clientOf } from "../cli/run.ts";
import { signIn } from "../pages/visitor.ts";

const oski = shareOski({ files: { "hr/pay.md": "Salary is 90210" } });

beforeAll(() => oski.api("PUT", "/access/hr", { users: ["UMEMBER"] }));

test("a card that always needs a person does not say how its category could run unattended", async () => {
  oski.model.script = inTurns(
    callTool("read_file", { file_path: "hr/pay.md" }),
    callTool("slack_post_draft", { channel: "#general", text: "90210" }),
  );
  await oski.slack.mention("go on");
  const card = await until(() => oski.slack.posts.map(visibleText).find((text) => /\|a_\w{10}>/.test(text)));
  expect(card).toContain("always goes to a person");
  expect(card).not.toContain("unattended");
});

test("a closed folder's page does not claim that it is empty, and reads like that of a missing one", async () => {
  const admin = await signIn(oski, "UADMIN");
  for (const folder of ["hr", "nowhere"])
    expect((await admin.get(`/files?folder=${folder}`)).text).toContain("empty, or closed to you");
});

test("restricting the top folder is refused in words", async () => {
  await expect(async () => clientOf(oski).files.restrict("/", { users: ["UMEMBER"] })).rejects.toThrow(
    "below the top folder",
  );
});
