import { expect, test } from "vitest";
import { describeReport } from "../../../src/cli/sync/report.ts";
import { newReport } from "../../../src/cli/sync/transfer.ts";

const describe = (found) => describeReport({ ...newReport({ leftOut: [], failed: [] }, {}), ...found });

test.each([
  { changedInOski: [{ path: "a.md", reason: "deleted in Oski" }] },
  { conflicts: [{ path: "a.md", reason: "changed here, and deleted in Oski" }] },
])("a sync does not advise getting a file that Oski no longer has: %j", (found) => {
  expect(describe(found)).not.toContain("files get");
  expect(describe(found)).toContain("--keep-local");
});

test("a sync advises getting a file that changed in Oski", () => {
  expect(describe({ changedInOski: [{ path: "a.md", reason: "changed in Oski" }] })).toContain("files get");
});
