import { readFileSync, rmSync, truncateSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { syncFolder } from "../../../src/cli/sync/index.ts";
import { LIMITS } from "../../../src/core/limits.ts";
import { shareOski } from "../../support/index.ts";
import { folderWith, writeFiles } from "../../unit/cli/folder.ts";
import { clientOf, cliOf } from "./run.ts";

const oski = shareOski();
const { run, json } = cliOf(oski);

async function stored(folder) {
  const paths = (await clientOf(oski).files.list()).map(({ path }) => path);
  return paths.filter((path) => path.startsWith(folder));
}

test("sync uploads what changed, whatever the names, and says what it left out", async () => {
  const root = folderWith({
    "cafe\u0301 #1/100%25 ?.md": "zebra",
    "empty.txt": "",
    ".env": "A=1",
    "notes.md": `ghp_${"a".repeat(36)}`,
  });
  const { code, stdout } = await run("files", "sync", root, "--to=one");
  expect(code).toBe(0);
  expect(stdout).toContain("one/notes.md (likely secret)");
  expect(await stored("one/")).toEqual(["one/caf\u00e9 #1/100%25 ?.md", "one/empty.txt"]);
  expect((await run("search", "zeb+ra")).stdout).toBe("one/caf\u00e9 #1/100%25 ?.md:1:zebra\n");

  const { files } = clientOf(oski);
  const put = vi.spyOn(files, "put");
  expect(await syncFolder(files, root, { to: "one" })).toMatchObject({ uploaded: [], unchanged: 2 });
  expect(put).not.toHaveBeenCalled();
  writeFiles(root, { "empty.txt": "now full" });
  expect(await syncFolder(files, root, { to: "one" })).toMatchObject({ uploaded: ["one/empty.txt"] });
});

test("sync deletes only when told, only under --to, and never what it left out", async () => {
  const { files } = clientOf(oski);
  const root = folderWith({ "a.md": "a", "gone.md": "b", "build/c.md": "c" });
  const sync = (options) => syncFolder(files, root, { to: "two", ...options });
  await Promise.all([sync(), files.put("two-more/x.md", "x")]);
  rmSync(`${root}/gone.md`);
  writeFiles(root, { ".gitignore": "build/", "new.md": "n" });

  const plan = await json("files", "sync", root, "--to=two", "--delete", "--dry-run");
  expect(plan).toMatchObject({ uploaded: ["two/new.md"], deleted: ["two/gone.md"] });
  expect(await stored("two/")).toEqual(["two/a.md", "two/build/c.md", "two/gone.md"]);
  expect(await sync()).toMatchObject({ deleted: [], extra: ["two/gone.md"] });
  await sync({ delete: true });
  expect(await stored("two")).toEqual(["two-more/x.md", "two/a.md", "two/build/c.md", "two/new.md"]);
  await expect(syncFolder(files, folderWith(), { delete: true })).rejects.toThrow("nothing to upload");
});

test("a file that fails stops no other, but stops deletion and fails the command", async () => {
  await clientOf(oski).files.put("three/old.md", "old");
  const root = folderWith({ "huge.bin": "", "bad\x1bname": "", "fine.md": "fine" });
  truncateSync(`${root}/huge.bin`, LIMITS.fileBytes + 1);
  const { code, stdout } = await run("files", "sync", root, "--to=three", "--delete");
  expect(code).toBe(1);
  expect(stdout).toContain("three/huge.bin: A file may be at most 25 MB");
  expect(stdout).toContain("three/bad\\u001bname: ");
  expect(await stored("three/")).toEqual(["three/fine.md", "three/old.md"]);
});

test("a bad key ends a put at once", async () => {
  const root = folderWith({ "a.md": "a" });
  const { ended } = cliOf(oski).start(["files", "put", root, "--json"], {
    env: { OSKI_ADMIN_TOKEN: "wrong" },
  });
  expect(JSON.parse((await ended).stderr).error.code).toBe("unauthorized");
});

test("put takes files and folders, get returns the bytes, and rm needs -r for a folder", async () => {
  const bytes = Buffer.from([0, 255, 27, 13, 10]);
  const root = folderWith({ "raw.bin": bytes, "docs/a.md": "a" });
  await run("files", "put", `${root}/raw.bin`, `${root}/docs/`, "--to", "four");
  const [listed, refused] = await Promise.all([
    json("files", "ls", "four"),
    run("files", "rm", "four/raw.bin", "four/docs"),
    run("files", "get", "four/raw.bin", "-o", `${root}/copy`),
  ]);
  expect(listed.files).toMatchObject([{ path: "four/docs/a.md" }, { path: "four/raw.bin", size: 5 }]);
  expect(readFileSync(`${root}/copy`)).toEqual(bytes);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("--recursive") });
  await run("files", "rm", "-r", "four/docs");
  expect(await stored("four/")).toEqual(["four/raw.bin"]);
});

test("sync names a CSV in a Windows code page, and sends the rest", async () => {
  const root = folderWith({ "a.csv": Buffer.from("caf\u00e9;1", "latin1"), "b.md": "b" });
  const { code, stdout } = await run("files", "sync", root, "--to=export");
  expect(code).toBe(1);
  expect(stdout).toMatch(/failed +export\/a\.csv: .*CSV UTF-8/);
  expect(await stored("export/")).toEqual(["export/b.md"]);
});

test("sync warns of text that cannot be read, names clutter, and at the top does not advise --delete", async () => {
  await clientOf(oski).files.put("elsewhere/a.md", "a");
  const root = folderWith({
    "menu.txt": Buffer.from("caf\u00e9 au lait", "latin1"),
    "price.md": "Meals: $60\u00a0(net)",
    "~$plan.docx": "",
    "Thumbs.db": "",
    "node_modules/x/a.js": "",
  });
  const { stdout } = await run("files", "sync", root);
  expect(stdout).toMatch(/warning +menu\.txt: .*UTF-8/);
  expect(stdout).toContain("2 files uploaded, 3 left out, 1 with a warning.");
  expect(stdout).not.toContain("--delete");
  expect((await run("search", "-F", "$60 (net)")).stdout).toBe("price.md:1:Meals: $60\u00a0(net)\n");
  expect((await run("find", "any", "unicorns?", "--or", "a meal", "--glob", "price.*")).stdout).toBe(
    "[price.md:1-1]\nMeals: $60\u00a0(net)\n",
  );
  expect((await run("find", "meal", "--glob", "*.pdf")).stderr).toBe("No matches.\n");
  expect((await run("search", "lait")).stderr).toMatch(/^No matches\. .*menu\.txt/);
});
