import { expect, test } from "vitest";
import { syncFolder } from "../../../src/cli/sync/index.ts";
import { shareOski, until } from "../../support/index.ts";
import { folderWith, writeFiles } from "../../unit/cli/folder.ts";
import { clientOf, cliOf } from "../cli/run.ts";
import { DAY, readThenWrite, runTask } from "../conversation.ts";

const oski = shareOski({ settings: { OSKI_LIVE_TOOLS: "write_file" } });
const { run, json } = cliOf(oski);

const files = () => clientOf(oski).files;
// R2 takes one write a second to a key, so moving the clock on saves the wait.
const put = (path, text) => oski.advanceClock(1000).then(() => files().put(path, text));
const textOf = async (path) => Buffer.from(await files().get(path)).toString();
const copies = async () => (await oski.bucket.list({ prefix: "teams/home/history/" })).objects.length;

async function historyOf(path) {
  const { status, body } = await oski.api("GET", `/file-history?path=${encodeURIComponent(path)}`);
  expect(status).toBe(200);
  const read = async ({ id, cause }) => `${Buffer.from(await files().getVersion(id))} before ${cause}`;
  return Promise.all(body.versions.map(read));
}

test("every way to replace or delete a file keeps what was there, and an identical upload keeps nothing", async () => {
  const root = folderWith({ "a.md": "one" });
  await syncFolder(files(), root, { to: "all" });
  writeFiles(root, { "a.md": "two" });
  await syncFolder(files(), root, { to: "all" });
  await put("all/a.md", "three");
  await put("all/a.md", "three");
  oski.model.script = readThenWrite({ file_path: "all/a.md", content: "four" });
  const task = await runTask(oski, "rewrite it");
  const { actions } = (await oski.api("GET", "/actions")).body;
  await oski.api("POST", `/actions/${actions.find(({ taskId }) => taskId === task.id).actionId}/undo`, {});
  await files().delete("all/a.md");
  expect(await historyOf("all/a.md")).toEqual([
    "three before delete",
    "four before undo",
    "three before write",
    "two before upload",
    "one before sync",
  ]);
});

test("the command line finds deleted files, and restores one, a version or a folder", async () => {
  const bytes = Buffer.from([0, 255, 13, 10]);
  await Promise.all([
    files().put("cli/café 100%.bin", bytes),
    files().put("cli/b.md", "b"),
    files().put("cli-2/c.md", "c"),
  ]);
  await put("cli/back.md", "old");
  await run("files", "rm", "-r", "cli", "cli-2");
  await put("cli/back.md", "new");
  const { versions } = await json("files", "history", "cli", "--deleted");
  expect(versions?.map(({ path }) => path).sort()).toEqual(["cli/b.md", "cli/café 100%.bin"]);
  const [folder, unknown] = await Promise.all([
    run("files", "restore", "cli"),
    run("files", "restore", "cli/x.md"),
  ]);
  expect(folder).toMatchObject({ code: 1, stderr: expect.stringContaining("--deleted") });
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining("no version at cli/x.md") });

  await run("files", "restore", "cli", "--deleted");
  expect(Buffer.from(await files().get("cli/café 100%.bin"))).toEqual(bytes);
  expect(await textOf("cli/back.md")).toBe("new");
  await run("files", "restore", "./cli/back.md");
  expect(await historyOf("cli/back.md")).toEqual(["new before restore", "old before delete"]);
  expect((await files().search("^old$")).results).toMatchObject([{ path: "cli/back.md" }]);
});

test("a files key lists and restores versions, and cannot read one or reach the manual's", async () => {
  const { team } = clientOf(oski);
  await team.putInstructions("First manual");
  await team.putInstructions("Second manual");
  await team.resetInstructions();
  const manuals = (await oski.api("GET", "/instructions/history")).body.versions;
  expect(manuals).toMatchObject([{ cause: "delete" }, { cause: "upload" }]);
  await team.restoreInstructions(manuals[1].id);
  expect(await team.instructions()).toBe("First manual");

  const keyed = clientOf(oski, { key: (await team.createKey("ci", "files")).key }).files;
  await keyed.put("key.md", "private");
  await keyed.delete("key.md");
  const [kept] = await keyed.history("key.md");
  expect(kept).toMatchObject({ by: "key:ci", size: 7 });
  await expect(keyed.getVersion(kept.id)).rejects.toMatchObject({ code: "forbidden" });
  await expect(keyed.restore(manuals[0].id)).rejects.toMatchObject({ code: "not_found" });
  await keyed.restore(kept.id);
  expect(await textOf("key.md")).toBe("private");
});

test.each([
  ["before its copy", { match: "put teams/home/history/" }],
  ["after its copy", { match: "put teams/home/history/", afterEffect: true }],
  ["before the file", { match: "put teams/home/files/" }],
  ["after the file", { match: "put teams/home/files/", afterEffect: true }],
])("an upload that is cut off %s loses nothing, and its repeat keeps one version", async (path, fault) => {
  await put(path, "old");
  await oski.failStorage("r2", { ...fault, times: 1 });
  await expect(clientOf(oski, { retries: 0 }).files.put(path, "new")).rejects.toThrow();
  await oski.reset();
  await put(path, "new");
  expect(await historyOf(path)).toEqual(["old before upload"]);
});

test("copies stay for 30 days and then go, also those of a cut-off upload", async () => {
  const upkeepAfter = async (days) => {
    await oski.advanceClock(days * DAY);
    await oski.cron();
  };
  await put("aged.md", "old");
  await put("aged.md", "newer");
  await upkeepAfter(29);
  await put("aged.md", "newest");
  expect(await historyOf("aged.md")).toHaveLength(2);
  await upkeepAfter(1.1);
  await until(async () => (await copies()) === 1);
  expect(await historyOf("")).toEqual(["newer before upload"]);
});
