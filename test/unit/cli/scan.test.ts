import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { holdsCredential } from "../../../src/cli/sync/likely-secrets.ts";
import { Scan } from "../../../src/cli/sync/scan.ts";
import { folderWith } from "./folder.ts";

function scan(folder, include = []) {
  const found = new Scan(include);
  found.addFolder(folder, "");
  return {
    paths: found.files.map(({ path }) => path).sort(),
    leftOut: Object.fromEntries(found.leftOut.map(({ path, reason }) => [path, reason])),
    failed: found.failed,
  };
}

const empty = (...names) => Object.fromEntries(names.map((name) => [name, ""]));

test("the nearest .gitignore decides, also as Windows saves it", () => {
  const { paths, leftOut } = scan(
    folderWith({
      ".gitignore": "\ufeff*.log\r\nbuild/\r\n/top.md\r\n",
      "app/.gitignore": "!keep.log\n!build/\n",
      ...empty("a.log", "A.LOG", "top.md", "build/x.md", "app/top.md", "app/keep.log", "app/b.log"),
      ...empty("app/build/x.md", "app/build/c.log"),
    }),
  );
  expect(paths).toEqual(["A.LOG", "app/build/x.md", "app/keep.log", "app/top.md"]);
  expect(leftOut).toMatchObject({ "build/": "in .gitignore", "a.log": "in .gitignore" });
});

test("a subfolder obeys its repository's rules, except one that names the subfolder itself", () => {
  const root = folderWith({
    ".git/info/exclude": "*.tmp",
    ".gitignore": "out/\n*.map",
    ...empty("out/[site]/a.md", "out/[site]/a.map", "out/[site]/a.tmp"),
  });
  expect(scan(`${root}/out/[site]`).paths).toEqual(["a.md"]);
});

test("dot files and likely secrets are named and left out, unless included", () => {
  const root = folderWith(
    empty(".env", ".github/ci.yml", "id_rsa", "id_rsa.pub", "tls/site.PEM", "secrets.md"),
  );
  expect(scan(root)).toMatchObject({
    paths: ["id_rsa.pub", "secrets.md"],
    leftOut: { ".env": "likely secret", ".github/": "dot file", "tls/site.PEM": "likely secret" },
  });
  expect(scan(root, [".github"]).paths).toEqual([".github/ci.yml", "id_rsa.pub", "secrets.md"]);
});

test("a link is followed only to a file that is uploaded anyway", () => {
  const root = folderWith(empty("outside.md", "in/a.md", "in/.env"));
  const links = { good: "a.md", out: "../outside.md", up: "..", env: ".env", broken: "none", loop: "loop" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, `${root}/in/${name}`);
  const { paths, leftOut } = scan(`${root}/in`);
  expect(paths).toEqual(["a.md", "good"]);
  expect(Object.keys(leftOut).sort()).toEqual([".env", "broken", "env", "loop", "out", "up"]);
});

test("two files for one path are a failure, not an overwrite", () => {
  const root = folderWith(empty("a/x.md", "b/x.md"));
  const found = new Scan();
  found.addFile(`${root}/a/x.md`, "caf\u00e9.md");
  found.addFile(`${root}/b/x.md`, "cafe\u0301.md");
  expect(found.files).toHaveLength(1);
  expect(found.failed).toMatchObject([{ path: "caf\u00e9.md" }]);
});

test("a credential is found in UTF-8 and in UTF-16", () => {
  const text = `token = ghp_${"a".repeat(36)}`;
  expect(holdsCredential("notes.txt", Buffer.from(text))).toBe(true);
  expect(holdsCredential("notes.txt", Buffer.from(text, "utf16le"))).toBe(true);
  expect(holdsCredential("notes.txt", Buffer.from("Ask for a token."))).toBe(false);
});

test("including a folder brings no secret that is not itself named", () => {
  const root = folderWith({ ".gitignore": "build", ...empty("build/a.md", "build/.env", "build/tls/a.key") });
  expect(scan(root, ["build"])).toMatchObject({
    paths: ["build/a.md"],
    leftOut: { "build/.env": "likely secret", "build/tls/a.key": "likely secret" },
  });
  expect(scan(root, ["build", "*.key"]).paths).toEqual(["build/a.md", "build/tls/a.key"]);
  expect(scan(root, ["build", "!build"]).paths).toEqual([]);
});
