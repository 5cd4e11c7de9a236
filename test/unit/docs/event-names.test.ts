import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ACTION_STATES, isOpenTask, TASK_STATES } from "../../../src/core/states.ts";

const read = (file) => readFileSync(file, "utf8");
const all = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]);
const namesIn = (code) => all(code, /"([a-z_]+\.[a-z_]+)"/g);

/** Names that the code puts together, by the file that does it. */
const BUILT = {
  "src/gate/lifecycle.ts": ACTION_STATES.map((state) => `action.${state}`),
  "src/gate/outcome.ts": ["action.undone", "action.marked_wrong"],
  "src/agent/task-state.ts": TASK_STATES.filter((state) => !isOpenTask(state)).map(
    (state) => `task.${state}`,
  ),
  "src/runtime/alarm.ts": [],
};

function eventsIn(file) {
  const code = read(file);
  const logged = all(
    code,
    /(?<!function |\.)\b(?:(?:audit|auditAction|log)\(\s*[\w.#]+,|writeLog\()\s*([^,]+),/g,
  ).flatMap((name) => {
    if (name.startsWith("`")) return BUILT[file] ?? [`${name}, which BUILT does not have for ${file}`];
    // A name in a variable was spelt out by a caller in the same file.
    return namesIn(name.includes('"') ? name : code);
  });
  return [...logged, ...all(code, /oneAtATime\(\s*[\w.#]+,\s*"(\w+)"/g).map((duty) => `${duty}.failed`)];
}

test("docs/operations.md lists every event that the code logs, and no other", () => {
  const section = read("docs/operations.md")
    .split("\n## ")
    .find((text) => text.startsWith("Events"));
  const listed = all(section, /^\| ([^|]+)\|/gm).flatMap((cell) => all(cell, /`([^`]+)`/g));
  const inCode = new Set(globSync("src/**/*.{ts,tsx}").flatMap(eventsIn));
  expect(listed.sort()).toEqual([...inCode].sort());
});
