import * as fc from "fast-check";
import { expect, test } from "vitest";
import { commands } from "../../../src/features/rules/slack.ts";
import { status } from "../../../src/features/status/index.ts";
import * as parsing from "../../../src/slack/bot/command.ts";
import { BOT_COMMANDS } from "../../../src/slack/bot/commands.ts";
import { normalizePath } from "../../../src/workspace/paths.ts";
import { forAll, textOf } from "../property.ts";

function parseCommand(text) {
  const parsed = parsing.parseCommand({ ...BOT_COMMANDS, ...commands, ...status.commands }, text);
  return parsed && { name: parsed.name, ...parsed.args };
}

test.each([
  ["", { name: "help" }],
  ["  Status? ", { name: "status" }],
  ["`cost`", { name: "cost" }],
  ["Send it!", { name: "approve" }],
  ["approve A_0123456789", { name: "approve", actionId: "a_0123456789" }],
  ["send it :+1::skin-tone-2:", { name: "approve" }],
  ["Please stop", { name: "stop" }],
  ["stop, please!", { name: "stop" }],
  ["Reject. Wrong channel", { name: "reject", reason: "Wrong channel" }],
  ["*reject* too long", { name: "reject", reason: "too long" }],
  ["reject: why Friday?", { name: "reject", reason: "why Friday" }],
  ["reject", { name: "reject" }],
  ["Reject: Too Loud", { name: "reject", reason: "Too Loud" }],
  ["reject `a_0123456789` no", { name: "reject", actionId: "a_0123456789", reason: "no" }],
  ["cancel", { name: "stop" }],
  ["cancel t_0123456789.", { name: "cancel", taskId: "t_0123456789" }],
  ["forget rule #3", { name: "forget", number: 3 }],
  ["learn: Ask “why?”", { name: "learn", rule: "Ask “why?”" }],
  ["Learn:use metric", { name: "learn", rule: "use metric" }],
  ["*Learn:* use metric", { name: "learn", rule: "use metric" }],
  ["**learn**: use metric", { name: "learn", rule: "use metric" }],
  ["_learn: use metric_", { name: "learn", rule: "use metric" }],
  ["learn：use metric", { name: "learn", rule: "use metric" }],
  ["LEARN :\nuse metric", { name: "learn", rule: "use metric" }],
  ["please learn: use metric", { name: "learn", rule: "use metric" }],
  ["grant bash:git commit for laptop", { name: "grant", category: "bash:git commit", caller: "laptop" }],
  ["floor deploy External", { name: "floor", category: "deploy", level: "external" }],
])("%j is a command", (text, command) => {
  expect(parseCommand(text)).toEqual(command);
});

test.each([
  "help me write this",
  "status report for Q3",
  "stop the deploy",
  "forget about it",
  "approve the budget",
  "send it to finance",
  "learning is fun",
  "learn Terraform basics and summarise them",
  "Learn, if you can, who owns billing",
  "learn Go: what should I read first?",
  "learn about pricing",
  "learn-more.md is missing",
  "floor",
  ":fire:",
  "Reject rate is up 5%, should we mention it?",
  "learn the vendor list and tell me who is overdue",
])("%j is a task", (text) => {
  expect(parseCommand(text)).toBeUndefined();
});

test("case and closing punctuation never change which command it is", async () => {
  const words = textOf(
    [
      "status",
      "approve",
      "reject",
      "send it",
      "forget",
      "grant",
      "floor",
      " ",
      ":",
      "3",
      "t_0123456789",
      "learn",
    ],
    4,
  );
  await forAll(
    fc.tuple(
      words.filter((text) => /^[ -~]*$/.test(text)),
      fc.constantFrom("?", "!", " "),
    ),
    ([text, closing]) => {
      expect(parseCommand(`${text.toUpperCase()}${closing}`)?.name).toBe(parseCommand(text)?.name);
    },
  );
});

test("a path is refused or stays inside, and normalising it again changes nothing", async () => {
  await forAll(textOf(["..", ".", "/", "\\", "a", "%2e", " ", "e\u0301", "\0"]), (path) => {
    let normal = "";
    try {
      normal = normalizePath(path);
    } catch (error) {
      expect(error.name).toBe("Refusal");
      return;
    }
    expect(normal.split("/").filter((part) => ["", ".", ".."].includes(part))).toEqual([]);
    expect(normalizePath(normal)).toBe(normal);
  });
});
