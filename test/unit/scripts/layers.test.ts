import { expect, test } from "vitest";
import { checkImports } from "../../../scripts/layers.ts";

test.each([
  ["src/index.ts", 'import { createOski } from "./worker.ts";'],
  ["src/worker.ts", 'export { builtInTools } from "../tools/index.ts";'],
  ["src/features/hook/routes.ts", 'import { ask } from "../../http/context.ts";'],
  ["src/team/team.ts", 'import { search } from "../workspace/search.ts";'],
  ["src/core/ids.ts", 'import { randomBytes } from "node:crypto";'],
  ["src/cli/main.ts", 'const demo = await import("../dev/demo/run.ts");'],
  ["src/client/types.ts", 'import type { Level } from "../gate/verdict.ts";'],
  ["tools/read-file.ts", 'import { defineTool } from "../src/agent/tool.ts";\nimport { z } from "zod";'],
  ["tools/schedule-task.ts", 'import { nextRuns } from "../src/features/schedules/timing.ts";'],
  ["src/cli/views.ts", 'import { formatSpend } from "../model/spend-view.ts";'],
])("%s may say %s", (file, source) => {
  expect(checkImports(file, source)).toEqual([]);
});

test.each([
  ["src/core/text.ts", 'import type { Row } from "../team/rows.ts";', "team is not below core"],
  ["src/gate/run.ts", 'import {\n  a,\n  type B,\n} from "../http/app.ts";', "http is not below gate"],
  ["src/model/call.ts", 'export * from "../console/data/index.ts";', "console/data is not below model"],
  ["src/slack/api/post.ts", 'import "../../model/call.ts";', "model is not below slack/api"],
  ["src/team/team.ts", 'import type { Page } from "../console/page.ts";', "http is not below team"],
  ["src/agent/loop.ts", 'import read from "../../tools/read-file.ts";', "only the entry imports tools"],
  ["src/team/team.ts", 'const fake = await import("../dev/stand-ins/index.ts");', "no Node-side code"],
  ["src/index.ts", 'import "../test/support/worker-clock.ts";', "in no layer"],
  ["src/cli/main.ts", 'import { store } from "../team/team.ts";', "Node-side code imports only"],
  ["tools/read-file.ts", 'import { run } from "../src/agent/loop.ts";', "a tool imports only"],
  ["src/core/text.ts", 'import { readFile } from "node:fs/promises";', "core does no I/O"],
  ["src/core/text.ts", "await fetch(url);", "core does no I/O"],
  ["src/misc/things.ts", "", "in no layer"],
  [
    "src/agent/prompt.ts",
    'import { rules } from "../features/rules/index.ts";',
    "features is not below agent",
  ],
  ["src/gate/decide.ts", 'import "../features/schedules/timing.ts";', "features is not below gate"],
  ["src/model/prices.ts", 'import { today } from "./ledger.ts";', "a shared file imports only"],
  ["src/model/prices.ts", 'import { sql } from "drizzle-orm";', "a shared file takes only"],
])("%s may not say %s", (file, source, reason) => {
  expect(checkImports(file, source)).toEqual([expect.stringContaining(reason)]);
});
