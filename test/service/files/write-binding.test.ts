import { expect, test } from "vitest";
import { callTool, callTools, inTurns, shareOski, until } from "../../support/index.ts";
import { clientOf } from "../cli/run.ts";
import { requestIn, trustOf } from "../conversation.ts";

const oski = shareOski();
const scripts = new Map();

const read = (file_path, range = {}) => callTool("read_file", { file_path, ...range });
const write = (file_path, content) => callTool("write_file", { file_path, content });
const wait = () => callTool("slack_post_draft", { channel: "#general", text: "Shall I?" });
// R2 takes one write a second to a key, so moving the clock on saves the wait.
const put = (path, text) => oski.advanceClock(1000).then(() => clientOf(oski).files.put(path, text));
const textOf = async (path) => Buffer.from(await clientOf(oski).files.get(path)).toString();
const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

/** A task whose model takes these turns, and then answers with its last tool results. */
async function start(...turns) {
  const text = `task ${scripts.size}`;
  const report = (request) => request.toolResults.map((result) => result.text).join("\n");
  scripts.set(text, inTurns(...turns, report));
  oski.model.script = (request) => scripts.get(requestIn(request))(request);
  const { id } = (await oski.api("POST", "/tasks", { text })).body;
  /** Its pending action, or else its reply. */
  const next = () =>
    until(async () => {
      const { actions } = (await oski.api("GET", "/actions?state=pending")).body;
      const task = (await oski.api("GET", `/tasks/${id}`)).body;
      return actions.find((action) => action.taskId === id) ?? (task.reply && { reply: task.reply });
    });
  async function approve() {
    const { actionId, version, reply } = await next();
    expect(reply).toBeUndefined();
    await oski.advanceClock(1000);
    const decided = await oski.api("POST", `/actions/${actionId}/decision`, { decision: "approve", version });
    expect(decided.status).toBe(200);
  }
  async function edit(input) {
    const { actionId, version } = await next();
    return oski.api("POST", `/actions/${actionId}/edit`, { version, input });
  }
  return { next, approve, edit, reply: async () => (await next()).reply ?? "(an action is pending)" };
}

test("a task that slept through a colleague's change is told to read again, also after a restart", async () => {
  await put("TODO.md", "- one\n");
  const first = await start(read("TODO.md"), wait(), write("TODO.md", "- one\n- mine\n"));
  await first.next();
  const second = await start(read("TODO.md"), wait(), write("./TODO.md", "- one\n- theirs\n"));
  await second.next();
  await oski.restart();
  await second.approve();
  await second.approve();
  expect(await second.reply()).toContain("Wrote");
  await first.approve();
  expect(await first.reply()).toMatch(/TODO.md has changed since you read it.*read_file/);
  expect(await textOf("TODO.md")).toBe("- one\n- theirs\n");
});

test("a change between the card and its approval stops the write, and the model is told to read again", async () => {
  await put("late.md", "a\n");
  const task = await start(read("late.md"), write("late.md", "a\nmine\n"));
  await task.next();
  await put("late.md", "a\ntheirs\n");
  await task.approve();
  expect(await task.reply()).toContain("Read it again");
  expect(await textOf("late.md")).toBe("a\ntheirs\n");
});

test("a colleague's change that stops an edit is no setback for the category", async () => {
  await put("busy.md", "a\nb\n");
  const task = await start(callTool("edit_file", { file_path: "busy.md", edits: [{ old: "a", new: "A" }] }));
  await task.next();
  const { n, probation } = await trustOf(oski, "write_file");
  await put("busy.md", "a\nB\n");
  await task.approve();
  expect(await task.reply()).toContain("has changed in the meantime");
  expect(await trustOf(oski, "write_file")).toMatchObject({ n, probation });
});

test("an undo that a later change stops says where the earlier version is", async () => {
  await put("undo.md", "a\n");
  const task = await start(callTool("edit_file", { file_path: "undo.md", append: "mine" }));
  const { actionId } = await task.next();
  await task.approve();
  await task.reply();
  await put("undo.md", "a\nmine\ntheirs\n");
  const { body } = await oski.api("POST", `/actions/${actionId}/undo`, {});
  expect(body.error.message).toMatch(/has changed.*History/);
  expect(await textOf("undo.md")).toBe("a\nmine\ntheirs\n");
});

test("a file that was deleted after it was read comes back only once the model has seen that", async () => {
  await put("gone.md", "a\n");
  const blind = await start(read("gone.md"), wait(), write("gone.md", "a\nb\n"));
  const aware = await start(read("gone.md"), wait(), read("gone.md"), write("gone.md", "b\n"));
  await Promise.all([blind.next(), aware.next()]);
  await clientOf(oski).files.delete("gone.md");
  await blind.approve();
  expect(await blind.reply()).toContain("has been deleted since you read it");
  await aware.approve();
  await aware.approve();
  expect(await aware.reply()).toContain("Wrote");
});

test.each([
  ["its first 40 lines", [read("long.md", { max_lines: 40 })], "start_line 41"],
  ["its end", [read("long.md", { start_line: 900 })], "start_line 1"],
  [
    "all but one line",
    [read("long.md", { max_lines: 499 }), read("long.md", { start_line: 501 })],
    "start_line 500",
  ],
  ["a search's hits", [callTool("search_code", { query: "line", glob: "long.md" })], "not read"],
  ["nothing", [], "not read"],
])("a file is not replaced by a model that saw %s", async (_, turns, advice) => {
  await put("long.md", lines(979));
  const task = await start(...turns, write("long.md", lines(40)));
  expect(await task.reply()).toContain(advice);
});

test("a read in the same reply as the write does not count", async () => {
  await put("same.md", "a\n");
  const calls = [
    ["read_file", { file_path: "same.md" }],
    ["write_file", { file_path: "same.md", content: "b" }],
  ];
  expect(await (await start(callTools(...calls))).reply()).toContain("not read");
});

test("a result that was cut at the size limit does not count", async () => {
  // Masking makes each line longer, so the file fits a result and its masked text does not.
  await put("cut.md", "db://u:p@h\n".repeat(4000));
  expect(await (await start(read("cut.md"), write("cut.md", "short"))).reply()).toContain("max_lines");
});

test("parts add up in any order, and a task's own write counts as read", async () => {
  await put("parts.md", lines(100));
  const task = await start(
    read("/parts.md", { start_line: 50 }),
    read("parts.md", { max_lines: 60 }),
    write("parts.md", "first\n"),
    write("parts.md", "second\n"),
  );
  await task.approve();
  await task.approve();
  expect(await task.reply()).toContain("Wrote");
  expect(await textOf("parts.md")).toBe("second\n");
});

test("parts of two versions do not add up", async () => {
  await put("two.md", lines(100));
  const [head, tail] = [read("two.md", { max_lines: 50 }), read("two.md", { start_line: 51 })];
  const task = await start(head, wait(), tail, write("two.md", lines(100)));
  await task.next();
  await put("two.md", `theirs\n${lines(100)}`);
  await task.approve();
  expect(await task.reply()).toContain("start_line 1");
});

test("a write that a person edited must be read before it is replaced", async () => {
  const task = await start(write("edited.md", "model\n"), write("edited.md", "model\nmore\n"));
  await task.edit({ file_path: "edited.md", content: "model\nperson\n" });
  await task.approve();
  expect(await task.reply()).toContain("not read");
  expect(await textOf("edited.md")).toBe("model\nperson\n");
});

test("a person's edit is bound to the version on the card, and reaches no other file unread", async () => {
  await Promise.all([put("card.md", "a\n"), put("other.md", "precious\n")]);
  const task = await start(read("card.md"), write("card.md", "a\nb\n"));
  expect((await task.edit({ file_path: "card.md", content: "a\nc\n" })).status).toBe(200);
  const elsewhere = await task.edit({ file_path: "other.md", content: "a\nc\n" });
  expect(elsewhere.body.error?.message).toContain("other.md exists already");
  await put("card.md", "a\ntheirs\n");
  const late = await task.edit({ file_path: "card.md", content: "a\nd\n" });
  expect(late.body.error?.message).toContain("card.md has changed since this was proposed");
  expect((await task.edit({ file_path: "card-2.md", content: "a\nd\n" })).status).toBe(200);
});
