import { describe, expect, test } from "vitest";
import { gate, shareOski, startOski, until, visibleText } from "../../support/index.ts";
import {
  answerTo,
  auditOf,
  cardAfter,
  command,
  DAY,
  draft,
  requestIn,
  runTask,
  whisperedTo,
} from "../conversation.ts";

describe("commands", () => {
  const oski = shareOski();

  test("they answer without the model, even while a task runs", async () => {
    const { slack, model } = oski;
    const held = gate();
    model.script = () => held.wait("Done.");
    const running = await slack.mention("long job");
    await held.reached;

    expect(await command(slack, "")).toContain("`learn: RULE`");
    expect(await command(slack, "Cost?")).toBe("Today: $0.00 of $2.00. Last 7 days: $0.00.");
    expect(await command(slack, "tools")).toContain("`read_file` (read)");
    const status = await command(slack, "STATUS!");
    expect(status).toMatch(/1 open task, working on `t_/);
    const id = status.match(/t_\w{10}/)[0];
    expect(await command(slack, `cancel ${id}`, { user: "UMEMBER2", channel: "CGENERAL" })).toContain(
      "Only whoever asked",
    );
    expect(await command(slack, `cancel \`${id}\``)).toContain("Stopped");
    expect(await answerTo(slack, running)).toContain("Stopped by member.");
    expect(await command(slack, `cancel ${id}`)).toContain("already ended");
    expect(await command(slack, "stop")).toContain("nothing to stop");
    expect(model.requests).toHaveLength(1);
    held.open();
  });

  test.each([
    "status of the launch?",
    "cancel my 3pm meeting",
    "reject their offer politely",
    "grant the new hire access",
    "learn about our pricing",
  ])("%s is a task", async (text) => {
    oski.model.script = (request) => `About: ${requestIn(request)}`;
    expect(await answerTo(oski.slack, await oski.slack.mention(text))).toContain(`About: ${text}`);
  });

  test("admins' commands are refused to members", async () => {
    for (const text of [
      "pause",
      "resume",
      "grant write_file",
      "revoke write_file",
      "floor write_file reversible",
    ]) {
      expect(await command(oski.slack, text)).toBe("Only an admin can do that.");
    }
    expect(await command(oski.slack, "floor write_file irreversable", { user: "UADMIN" })).toContain(
      "is not a level",
    );
    expect(await command(oski.slack, "grant wrte_file", { user: "UADMIN" })).toContain("No one has used");
  });

  test("a sign-in link is shown to its owner alone", async () => {
    const { slack } = oski;
    await slack.mention("login", { user: "UADMIN2" });
    const [link] = await until(() => whisperedTo(slack, "UADMIN2"));
    expect(link).toContain(`${oski.url}/login?token=`);
    expect(slack.posts.map(visibleText).join()).not.toContain("/login");
  });

  test("/oski answers commands in private, and tasks by direct message", async () => {
    const { slack, model } = oski;
    model.script = (request) => `About: ${requestIn(request)}`;
    await slack.command("cost", { user: "UMEMBER2" });
    await slack.command("what is due?", { user: "UMEMBER2", channel: "CELSEWHERE" });
    await slack.command("cost", { user: "UGUEST" });
    expect(whisperedTo(slack, "UMEMBER2")).toEqual([
      expect.stringContaining("Today:"),
      expect.stringContaining("On it"),
    ]);
    expect(whisperedTo(slack, "UGUEST")).toEqual([expect.stringContaining("full members")]);
    await until(() => slack.postsIn("DMEMBER2").map(visibleText).join().includes("About: what is due?"));
  });

  test("App Home shows what waits for me, and nothing to a guest", async () => {
    const { slack, model } = oski;
    model.script = draft("Hello all");
    await cardAfter(slack, await slack.dm("announce it"));
    const homeOf = async (user) => {
      await slack.openHome(user);
      return visibleText(await until(() => slack.homes.get(user)));
    };
    expect(await homeOf("UMEMBER")).toMatch(/Post to #general.*spent today.*slack_post_draft.*Schedules/s);
    expect(await homeOf("UADMIN")).toContain("Nothing needs your decision");
    expect(await homeOf("UGUEST")).not.toContain("spent");
  });
});

test("rules join every later task, once each, five a day", async () => {
  const oski = await startOski();
  const { slack, model } = oski;
  expect(await command(slack, "learn: Dates are day first.")).toContain("Learned. Rule 1");
  expect(await command(slack, "Learn: dates are day  first")).toContain("I know that already");
  expect(await command(slack, `learn: ${"x".repeat(501)}`)).toContain("500 characters");
  for (const n of [2, 3, 4, 5]) await command(slack, `learn: rule number ${n}`);
  expect(await command(slack, "learn: one too many")).toContain("5 rules a day");
  expect(await command(slack, "forget 2")).toContain("Forgotten");
  expect(await command(slack, "forget 2")).toContain("no rule 2");
  expect(await command(slack, "rules")).toMatch(/^- Rule 1: Dates are day first\. \(from member\)\n- Rule 3/);

  await runTask(oski, "hello");
  expect(model.requests[0].system).toContain("- Dates are day first. (from member)");
  expect(model.requests[0].system).not.toContain("rule number 2");
  await oski.advanceClock(DAY);
  expect(await command(slack, "learn: one more")).toContain("Rule 6");
  await until(async () =>
    (await (await oski.bucket.get("teams/home/instructions/learned.md")).text()).includes("one more"),
  );
  expect(
    (await auditOf(oski)).filter((row) => row.type.startsWith("rule.") && row.actor === "UMEMBER"),
  ).toHaveLength(7);
});
