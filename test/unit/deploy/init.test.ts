import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { initProject } from "../../../src/cli/deploy/init.ts";
import { indexTools } from "../../../src/cli/deploy/tool-index.ts";

const from = "git+https://example.com/oski-edge.git";

function makeFolder() {
  const parent = mkdtempSync(path.join(tmpdir(), "oski-init-test-"));
  onTestFinished(() => rmSync(parent, { recursive: true }));
  const folder = path.join(parent, "Ops Bot");
  return {
    folder,
    read: (file) => readFileSync(path.join(folder, file), "utf8"),
    write(file, text = "") {
      mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
      writeFileSync(path.join(folder, file), text);
    },
  };
}

test("a project is named after its folder, so that two never share a Worker, database or bucket", async () => {
  const { folder, read } = makeFolder();
  await initProject(folder, { from });
  expect(read("wrangler.toml").match(/^\w*name = .*/gm)).toEqual([
    'name = "ops-bot"',
    'name = "TEAM"',
    'class_name = "Team"',
    'database_name = "ops-bot"',
    'bucket_name = "ops-bot-files"',
  ]);
  expect(JSON.parse(read("package.json")).dependencies["oski-edge"]).toBe(from);
  expect(read(".gitignore")).toContain(".env*");
});

test("a project's fetches to its own zone go through the public internet, like any other", async () => {
  const { folder, read } = makeFolder();
  await initProject(folder, { from });
  expect(read("wrangler.toml")).toMatch(/^compatibility_flags = .*"global_fetch_strictly_public"/m);
});

test("nothing is written over a file that is there, or under a bad name", async () => {
  const { folder, write } = makeFolder();
  write("instructions.md", "ours");
  await expect(initProject(folder, { from })).rejects.toThrow("already has instructions.md");
  await expect(initProject(folder, { from, name: 'a"b' })).rejects.toThrow("cannot name a Worker");
  expect(readdirSync(folder)).toEqual(["instructions.md"]);
});

test("every file in tools/ is registered, but for helpers and tests", () => {
  const { folder, read, write } = makeFolder();
  const files = ["b.ts", "crm/find deal.js", "_shared.ts", "_lib/x.ts", "b.test.ts", "env.d.ts", "notes.md"];
  for (const file of files) write(`tools/${file}`);
  expect(indexTools(folder)).toEqual(["b.ts", "crm/find deal.js"]);
  write("tools/a.ts");
  expect(indexTools(folder)).toEqual(["a.ts", "b.ts", "crm/find deal.js"]);
  expect(read("tools/index.ts")).toContain('import tool2 from "./crm/find deal.js";');
});

test("an index that is kept by hand is left alone", () => {
  const { folder, read, write } = makeFolder();
  write("tools/index.ts", "export const tools = [];");
  expect(() => indexTools(folder)).toThrow("kept by hand");
  expect(read("tools/index.ts")).toBe("export const tools = [];");
});
