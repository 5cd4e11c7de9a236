import { describe, expect, test } from "vitest";
import { pdf } from "./documents.ts";
import { inWorkspace, refusal } from "./setup.ts";

const ANYWHERE = { anywhere: true };
const IN_ROOTS = { anywhere: false };
const namesIn = ({ folders, files }) => [
  ...folders.map((path) => `${path}/`),
  ...files.map(({ path }) => path),
];
const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`);

describe("a folder's page", () => {
  const paths = ["a", "a.md", "a/b/c.md", "a/b/😀.md", "a/b0.md", "a/d.md", "a0/e.md", "😀/f.md"];
  const tree = Object.fromEntries(paths.map((path) => [path, "text"]));

  test("is the same from the index and, while that is rebuilt, from the bucket", () =>
    inWorkspace(tree, async (workspace) => {
      for (const _source of ["index", "bucket"]) {
        expect(namesIn(await workspace.browse("", ANYWHERE))).toEqual(["a/", "a0/", "😀/", "a", "a.md"]);
        expect(namesIn(await workspace.browse("/a/", ANYWHERE))).toEqual(["a/b/", "a/b0.md", "a/d.md"]);
        workspace.rebuildIndex();
      }
    }));

  test("shows the way to a root, and nothing beside it", () =>
    inWorkspace(tree, async (_, { reopen }) => {
      const workspace = reopen({ roots: ["a/b"] });
      expect(namesIn(await workspace.browse("a", IN_ROOTS))).toEqual(["a/b/"]);
      expect(namesIn(await workspace.browse("a0", IN_ROOTS))).toEqual([]);
      expect(namesIn(await workspace.browse("", IN_ROOTS))).toEqual(["a/"]);
      await expect(workspace.view("a/d.md", { start: 1, end: 1 }, IN_ROOTS)).rejects.toMatchObject(
        refusal("forbidden"),
      );
    }));

  test("gives each entry once, and reads no more rows for what subfolders hold", () => {
    const many = Array.from(
      { length: 130 },
      (_, index) => `big/${1000 + index}${index % 3 ? ".md" : "/x.md"}`,
    );
    return inWorkspace(
      Object.fromEntries([...many, "small/a.md"].map((path) => [path, ""])),
      async (workspace, { storage }) => {
        const first = await workspace.browse("big", ANYWHERE);
        const second = await workspace.browse("big", { ...ANYWHERE, after: first.next });
        expect([...namesIn(first), ...namesIn(second)].sort()).toEqual(
          many.map((path) => path.replace("x.md", "")),
        );
        expect(second.next).toBeNull();

        const cursors = [];
        const exec = storage.sql.exec.bind(storage.sql);
        storage.sql.exec = (...query) => cursors[cursors.push(exec(...query)) - 1];
        expect(namesIn(await workspace.browse("", ANYWHERE))).toEqual(["big/", "small/"]);
        expect(cursors.length).toBeGreaterThan(0);
        expect(cursors.reduce((rows, { rowsRead }) => rows + rowsRead, 0)).toBeLessThan(15);
      },
    );
  });
});

describe("a file's page", () => {
  const pageAt = async (workspace, path, start, end = start) =>
    (await workspace.view(path, { start, end }, IN_ROOTS)).content;

  test("holds the whole passage, even across the end of a page", () =>
    inWorkspace({ "long.md": numbered(2200).join("") }, async (workspace) => {
      expect(await pageAt(workspace, "long.md", 998, 1003)).toMatchObject({
        firstLine: 501,
        lines: numbered(1003).slice(500),
        lineCount: 2200,
      });
      expect((await pageAt(workspace, "long.md", 1, 999_999)).lines).toHaveLength(1000);
      expect(await pageAt(workspace, "long.md", 9999)).toMatchObject({ firstLine: 2001 });
    }));

  test("counts lines as reading does, in documents and after a very long line", () =>
    inWorkspace(
      { "a.pdf": pdf(["first", "second"]), "b.txt": `${"x ".repeat(20_000)}\r\nafter\r\n` },
      async (workspace) => {
        for (const path of ["a.pdf", "b.txt"]) {
          const { lines, lineCount } = await pageAt(workspace, path, 1);
          expect(lines.at(-1)).toBe(`${(await workspace.read(path, { startLine: lineCount })).text}\n`);
        }
        expect((await pageAt(workspace, "a.pdf", 1)).places.map(({ name }) => name)).toEqual([
          "page 1",
          "page 2",
        ]);
      },
    ));

  test("masks a key that runs over a page's end, and a token that is cut with its line", () => {
    const key = [
      "-----BEGIN PRIVATE KEY-----\n",
      ...Array(4).fill("MIIEvQIBADANBg\n"),
      "-----END PRIVATE KEY-----\n",
    ];
    const files = {
      "key.md": [...numbered(498), ...key, "after\n"].join(""),
      "wide.md": `${" ".repeat(14_990)}ghp_${"Z".repeat(36)} and more text to come, so that the line is cut`,
    };
    return inWorkspace(files, async (workspace) => {
      expect((await pageAt(workspace, "key.md", 1)).lines.slice(497)).toEqual([
        "line 498\n",
        "[secret]\n",
        "[secret]\n",
      ]);
      expect((await pageAt(workspace, "key.md", 501)).lines).toEqual([
        ...Array(4).fill("[secret]\n"),
        "after\n",
      ]);
      const { lines } = await pageAt(workspace, "wide.md", 1);
      expect(lines).toHaveLength(2);
      expect(lines.join("")).not.toContain("Z");
    });
  });
});
