import { afterEach, expect, test, vi } from "vitest";
import { runLoop } from "../../../src/agent/loop.ts";
import { runTask } from "../../../src/agent/run-task.ts";
import { Outage } from "../../../src/core/refusal.ts";
import { createTask, getTask } from "../../../src/runtime/tasks.ts";
import { inTeam } from "./setup.ts";

vi.mock("../../../src/agent/loop.ts", () => ({ runLoop: vi.fn(), textSoFar: () => "" }));
afterEach(() => vi.restoreAllMocks());

test.each([
  ["an outage", new Outage("The bucket is down."), "waiting"],
  ["a fault inside Oski", new TypeError("x is not a function"), "failed"],
])("a scheduled run outwaits only an outage: %s", (_name, error, state) =>
  inTeam([], async (team) => {
    runLoop.mockRejectedValue(error);
    const { id } = createTask(team, {
      text: "go",
      scheduleId: 1,
      requesterId: "oski",
      requesterName: "Oski",
    });
    for (let tries = 0; tries < 40 && getTask(team, id).state !== "failed"; tries++)
      await runTask(team, getTask(team, id), { addText() {}, showStep() {} });
    expect(getTask(team, id).state).toBe(state);
    expect(getTask(team, id).failures).toBeGreaterThan(20);
  }),
);
