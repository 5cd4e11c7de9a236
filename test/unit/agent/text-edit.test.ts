import { expect, test } from "vitest";
import { previewChange } from "../../../src/agent/file-change.ts";
import { applyEdit, applyEditAroundSecrets } from "../../../src/workspace/text-edit.ts";

const replace = (old, next) => ({ edits: [{ old, new: next }] });

test.each([
  ["a\r\n\r\nb\n\nc", replace("b", "$&\ny"), "a\r\n\r\n$&\ny\n\nc"],
  ["a\r\nb\r\nc\r\n", replace("b\n", ""), "a\r\nc\r\n"],
  ["a\r\nb\r\n", replace("a\nb\n", "x\n"), "x\r\n"],
  ["cafe\u0301\nthe\u0301 time\n", replace("thé", "tea"), "cafe\u0301\ntea time\n"],
  ["a\r\nb", { append: "c" }, "a\r\nb\r\nc\r\n"],
  ["", { append: "c\n" }, "c\n"],
  [
    "a b\n",
    {
      edits: [
        { old: "a", new: "c" },
        { old: "c b", new: "d" },
      ],
      append: "e",
    },
    "d\ne\n",
  ],
])("%j is changed only where %j says", (saved, edit, expected) => {
  expect(applyEdit(saved, edit)).toBe(expected);
});

test.each([
  ["x\naaa\n", "aa", /more than once, first at line 2/],
  ["x\n  Say “hi”\n", 'say "hi"', /Line 2 is like its start/],
  ["x\n", "y", /not in the file. Find the place/],
])("in %j, %j is refused with advice", (saved, old, advice) => {
  expect(() => applyEdit(saved, replace(old, "z"))).toThrow(advice);
});

test("an edit can neither change, uncover nor probe a credential", () => {
  const text = "url: postgres://app:hunter2pw@db\nport: 1\n";
  const edit = (old, next) => () => applyEditAroundSecrets(text, replace(old, next), []);
  expect(edit("port: 1", "port: 2")()).toBe(text.replace("port: 1", "port: 2"));
  expect(edit("app:[secret]", "x")).toThrow("only a person can change");
  expect(edit("://", " ")).toThrow("uncover");
  for (const guess of ["hunter", "hunted"]) expect(edit(guess, "x")).toThrow("not in the file. Find");
  for (const guess of ["hunter", "hunted"]) {
    const edits = [
      { old: "port: 1", new: guess },
      { old: guess, new: "port: 3" },
    ];
    expect(applyEditAroundSecrets(text, { edits }, [])).toBe(text.replace("port: 1", "port: 3"));
  }
});

test("the diff of a change beside a private key shows no line of the key", () => {
  const key = ["-----BEGIN PRIVATE KEY-----", "MIIEone", "MIIEtwo", "MIIEthree", "-----END PRIVATE KEY-----"];
  const file = { path: "deploy.md", version: "1", text: ["Key:", ...key, "port: 1", ""].join("\n") };
  const { diff } = previewChange(file, replace("port: 1", "port: 2"), []);
  expect(diff).toBe("@@ -4,4 +4,4 @@\n [secret]\n [secret]\n [secret]\n-port: 1\n+port: 2");
  expect(previewChange(file, "Key: gone\n", []).diff).not.toContain("MIIE");
});
