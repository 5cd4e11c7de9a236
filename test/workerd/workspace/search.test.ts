import { expect, test } from "vitest";
import { hits, inWorkspace, refusal } from "./setup.ts";

test.each([
  ["refund", [1, 2]],
  ["Refund", [1]],
  ["(?i)REFUND", [1, 2]],
  ["refund\\S", [2]],
  ["policy|οδός", [1, 3]],
  ["policy|z", [1, 4]],
  ["^\\w+$", [2, 3, 4]],
  ['"or" \\*', [5]],
  ["policy\\srefunds", []],
])("%s finds lines %j", (query, lines) =>
  inWorkspace({ a: 'Refund policy\nrefunds\nΟΔΌΣ\nz\n"OR" *' }, async (workspace) => {
    expect(await hits(workspace, query)).toEqual(lines.map((line) => `a:${line}`));
  }),
);

test.each([
  ["*.md", ["a.md", "docs/b.md", "docs/ops/c.md"]],
  ["/*.md", ["a.md"]],
  ["docs/*.md", ["docs/b.md"]],
  ["docs/**", ["docs/b.md", "docs/ops/c.md"]],
  ["**/ops/?.md", ["docs/ops/c.md"]],
  ["{a,e}.{md,ts}", ["a.md", "e.ts"]],
  ["[!a-c].*", ["e.ts"]],
  ["!docs", ["a.md", "e.ts"]],
  [`${"*a".repeat(60)}b`, []],
])("the glob %s picks %j", (glob, paths) =>
  inWorkspace({ "e.ts": "x", "docs/ops/c.md": "x", "docs/b.md": "x", "a.md": "x" }, async (workspace) => {
    expect((await workspace.list({ glob })).files.map(({ path }) => path)).toEqual(paths);
    expect(await hits(workspace, "x", glob)).toEqual(paths.map((path) => `${path}:1`));
  }),
);

test("a long line is one result, matched across its cuts and not anchored at them", () =>
  inWorkspace({ a: `<${"a".repeat(14_996)}needle${"a".repeat(40_000)}>\nlast` }, async (workspace) => {
    expect((await workspace.search({ query: "needle|last" })).results).toEqual([
      { path: "a", line: 1, text: expect.stringContaining("needle"), place: "read with start_line 2" },
      { path: "a", line: 2, text: "last", place: "read with start_line 5" },
    ]);
    expect(await hits(workspace, "^a|a$")).toEqual([]);
    expect(await hits(workspace, "aaa")).toEqual(["a:1"]);
    expect(await hits(workspace, "(a+)+b")).toEqual([]);
  }));

test("results are bounded and say when there are more", () =>
  inWorkspace({ a: "word\n".repeat(5000), b: "one\none" }, async (workspace) => {
    const found = await workspace.search({ query: "word", maxResults: 5000 });
    expect(found.truncated).toBe(true);
    expect(JSON.stringify(found).length).toBeLessThan(50_000);
    expect((await workspace.search({ query: "one", maxResults: 2 })).truncated).toBe(false);
    expect((await workspace.search({ query: "one", maxResults: 1 })).truncated).toBe(true);
  }));

test("a bad query or glob is refused", () =>
  inWorkspace({}, async (workspace) => {
    for (const options of [{ query: "" }, { query: "(" }, { query: "a(?=b)" }, { query: "a", glob: "{a" }]) {
      await expect(workspace.search(options)).rejects.toMatchObject(refusal("invalid_input"));
    }
    await expect(workspace.search({ query: ".{900}x.{900}" })).rejects.toMatchObject(refusal("too_large"));
  }));

test.each([
  `it's 30 days "net"`,
  String.raw`it\'s 30\ days`,
  String.raw`\Qit's 30 days "net"`,
  `30[ -]days ["]net`,
  "it\u2019s 30 +days",
])("%s finds what Word wrote, and shows it as written", (query) => {
  const text = "It\u2019s 30\u00a0days \u201cnet\u201d";
  return inWorkspace({ a: `${text}\nIts 30days net` }, async (workspace) => {
    expect((await workspace.search({ query })).results).toEqual([{ path: "a", line: 1, text }]);
  });
});

test("no line of a private key is shown by a search, or by a read that starts inside it", () => {
  const key = "-----BEGIN PRIVATE KEY-----\nMIIEone\nMIIEtwo\n-----END PRIVATE KEY-----";
  return inWorkspace({ "deploy.md": `Key:\n${key}\nMIIE is how keys begin\n` }, async (workspace) => {
    expect(await hits(workspace, "MIIE")).toEqual(["deploy.md:6"]);
    const { text } = await workspace.read("deploy.md", { startLine: 3 });
    expect(text).toBe("[secret]\n[secret]\n[secret]\nMIIE is how keys begin");
  });
});
