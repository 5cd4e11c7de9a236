import { describe, expect, test } from "vitest";
import { shareOski, until } from "../../support/index.ts";
import { cliOf } from "../cli/run.ts";
import { actionOf, approve, noticeIn, propose, signIn, submit, toolSource, untilState } from "./visitor.ts";

const oski = shareOski({ settings: { OSKI_ENABLE_CODEGEN: "true" } });
const read = async (path) => (await oski.api("GET", path)).body;

describe("a removal", () => {
  test("names its rule, takes only that one, and is undone with the day's limit used up", async () => {
    const member = await signIn(oski, "UMEMBER");
    for (const word of ["brief", "kind", "exact", "early", "calm"])
      await member.post("/rules", { intent: "learn", rule: `Be ${word}.` });
    const before = await read("/rules");
    const forget = member.fill(await member.get("/rules"), "Forget rule 4");
    const [, second] = await Promise.all([forget(), forget()]);
    const page = await member.follow(second);
    expect(noticeIn(page.text)).toContain("Be early.");
    expect((await read("/rules")).rules.map(({ number }) => number)).toEqual([1, 2, 3, 5]);

    await member.press(page, "Undo");
    expect(await read("/rules")).toEqual(before);
  });

  test("is undone from the CLI, but not into a second copy of a rule, nor after 30 days", async () => {
    const cli = cliOf(oski);
    await cli.json("forget", "1");
    expect(await cli.json("restore", "rule", "1")).toMatchObject({ number: 1, author: "member" });

    await oski.advanceClock(24 * 3_600_000);
    await oski.api("DELETE", "/rules/1");
    await oski.api("DELETE", "/rules/2");
    await (await signIn(oski)).post("/rules", { intent: "learn", rule: "be brief" });
    expect((await oski.api("POST", "/rules/1/restore")).body.error.message).toContain("as rule 6");
    await oski.advanceClock(31 * 24 * 3_600_000);
    expect((await oski.api("POST", "/rules/2/restore")).status).toBe(404);
  });

  async function schedule(input, where = {}) {
    const { id } = await propose(oski, "schedule_task", input, where);
    await approve(oski, id);
    await untilState(oski, id, "succeeded");
    return (await read("/schedules")).schedules.at(-1).number;
  }

  test("names its schedule, which comes back the same, for its owner or an admin alone", async () => {
    const number = await schedule({ text: "Count the stock", cron: "0 9 29 2 *" });
    const before = await oski.teamSql("SELECT * FROM schedules");
    const [admin, other] = [await signIn(oski, "UADMIN"), await signIn(oski, "UMEMBER2")];
    const page = await admin.press(await admin.get("/schedules"), `Remove schedule ${number}`);
    expect(noticeIn(page.text)).toContain("Count the stock");
    expect((await other.post("/schedules", { intent: "restore", number })).status).toBe(403);
    expect((await read("/schedules")).schedules).toEqual([]);

    await admin.press(page, "Undo");
    expect(await oski.teamSql("SELECT * FROM schedules")).toEqual(before);
  });

  test("does not bring back a schedule whose time has passed, or whose owner has left its channel", async () => {
    const once = await schedule({
      text: "Ring",
      at: new Date(oski.now() + 3_600_000).toISOString().slice(0, 16),
    });
    const secret = await schedule({ text: "Salaries", cron: "0 9 29 2 *" }, { channel: "CSECRET" });
    await oski.idle();
    for (const number of [once, secret]) await oski.api("DELETE", `/schedules/${number}`);
    await oski.advanceClock(2 * 3_600_000);
    const admin = await signIn(oski, "UADMIN");
    expect((await admin.post("/schedules", { intent: "restore", number: secret })).status).toBe(404);
    oski.slack.channels.get("CSECRET").members.delete("UMEMBER");
    await oski.advanceClock(60_000);
    const restore = async (number) =>
      (await oski.api("POST", `/schedules/${number}/restore`)).body.error.message;
    expect([await restore(once), await restore(secret)]).toEqual([
      expect.stringContaining("time has passed"),
      expect.stringContaining("can no longer post"),
    ]);
  });
});

describe("of two people's changes", () => {
  const twoAdmins = async () => [await signIn(oski, "UADMIN"), await signIn(oski, "UADMIN2")];

  test("to different settings, both stay; to one setting, the second is shown the first", async () => {
    const [first, second] = await twoAdmins();
    const stale = await second.get("/settings");
    await first.press(await first.get("/settings"), "Save", { approvers: "UMEMBER", dailyUsdCap: "1" });
    await second.press(stale, "Save", { timezone: "Europe/Berlin" });
    expect(await read("/settings")).toMatchObject({
      approvers: ["UMEMBER"],
      dailyUsdCap: 1,
      timezone: "Europe/Berlin",
    });

    const refused = await second.press(stale, "Save", { dailyUsdCap: "1.50" });
    expect([refused.status, (await read("/settings")).dailyUsdCap]).toEqual([409, 1]);
    expect(refused.text).toContain("Someone has since set this to 1.");
    await second.press(refused, "Save");
    expect(await read("/settings")).toMatchObject({ approvers: ["UMEMBER"], dailyUsdCap: 1.5 });
  });

  test("to one action, the second keeps their text, sees the first's, and undoes nothing that they left alone", async () => {
    const { id, path } = await propose(oski, "slack_post_draft", {
      channel: "#general",
      text: "Ships\nMonday",
    });
    const [first, second] = await twoAdmins();
    const stale = await second.get(`${path}?edit`);
    await first.press(await first.get(`${path}?edit`), "Save", { text: ["#ops", "Ships\r\nTuesday"] });
    const refused = await second.press(stale, "Save", { text: ["#general", "Ships\r\nFriday"] });
    expect(refused.status).toBe(409);
    expect(refused.text).toMatch(/Someone has since changed.*Tuesday.*Friday<\/textarea>/s);

    await second.press(refused, "Save");
    expect((await actionOf(oski, id)).input).toEqual({ channel: "#ops", text: "Ships\nFriday" });
  });

  test("to a decision, the late one keeps its reason", async () => {
    const { id, path } = await submit(oski, { category: "ship" });
    const [admin] = await twoAdmins();
    const page = await admin.get(path);
    await approve(oski, id);
    const late = await admin.press(page, "Reject", { reason: "Not before the audit" });
    expect([late.status, late.text]).toEqual([409, expect.stringContaining("Not before the audit")]);
  });

  test("to a category, a stale page neither lowers the new floor nor grants", async () => {
    await submit(oski, { category: "refund", irreversibility: "reversible" });
    const [admin] = await twoAdmins();
    const page = await admin.get("/trust?caller=operator");
    await oski.api("POST", "/trust/floor", { category: "refund", level: "external" });
    expect((await admin.press(page, "Set floor", { level: "reversible" })).status).toBe(409);
    expect((await admin.press(page, "Grant")).status).toBe(409);
    const { trust } = await read("/trust");
    expect(trust.find(({ category }) => category === "refund")).toMatchObject({
      floor: "external",
      granted: false,
    });
  });
});

describe("a disabled tool", () => {
  async function addVersions(name) {
    for (const description of ["Counts words", "Counts words well"]) {
      const { body } = await oski.api("POST", "/tools", { source: toolSource(name, description) });
      await approve(oski, body.actionId);
      await until(async () => (await read(`/tools/${name}`)).description === description);
    }
    await oski.api("POST", `/tools/${name}/disable`);
  }

  test("stays disabled at another version, in the console, REST and the CLI", async () => {
    await addVersions("count_words");
    const admin = await signIn(oski, "UADMIN");
    const page = await admin.press(await admin.get("/tools/count_words"), "Use version 1");
    expect(await read("/tools/count_words")).toMatchObject({ version: 1, state: "disabled" });
    expect(noticeIn(page.text)).toContain("stayed disabled");
    expect((await oski.api("POST", "/tools/count_words/rollback", { version: 2 })).body.state).toBe(
      "disabled",
    );
    expect(await cliOf(oski).json("tools", "rollback", "count_words")).toMatchObject({
      version: 1,
      state: "disabled",
    });
  });

  test("is not enabled at a version that the page did not show", async () => {
    await addVersions("count_more");
    const admin = await signIn(oski, "UADMIN");
    const page = await admin.get("/tools/count_more");
    await oski.api("POST", "/tools/count_more/rollback");
    await oski.api("POST", "/tools/count_more/disable");
    const refused = await admin.press(page, "Enable");
    expect([refused.status, (await read("/tools/count_more")).state]).toEqual([409, "disabled"]);
    await admin.press(refused, "Enable");
    expect(await read("/tools/count_more")).toMatchObject({ version: 1, state: "live" });
  });
});
