import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const SOURCE_FILE = /`((?:[\w-]+\/)+[\w.-]+\.tsx?)`/g;

test.each(["docs/architecture.md", "docs/testing.md"])("every source file that %s names exists", (page) => {
  const named = [...readFileSync(page, "utf8").matchAll(SOURCE_FILE)].map(([, file]) => file);
  expect(named.length).toBeGreaterThan(3);
  expect(named.filter((file) => !existsSync(file) && !existsSync(`src/${file}`))).toEqual([]);
});
