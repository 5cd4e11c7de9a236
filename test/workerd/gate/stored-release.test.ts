import { expect, test, vi } from "vitest";
import { z } from "zod";
import { propose } from "../../../src/agent/propose.ts";
import { runAction } from "../../../src/agent/run-action.ts";
import { OPERATOR } from "../../../src/core/actor.ts";
import { getAction, updateAction } from "../../../src/gate/store.ts";
import { grant } from "../../../src/gate/trust/changes.ts";
import { createTask } from "../../../src/runtime/tasks.ts";
import { inTeam } from "./setup.ts";

vi.mock("../../../src/model/supervisor.ts", () => ({
  askSupervisor: async () => ({ answer: { verdict: "auto", score: 0.9, why: "" } }),
}));

test("what 0.1.0 released unattended for a shared channel waits for a person", () => {
  const tool = { name: "act", scope: "live", inputSchema: z.object({}), run: vi.fn() };
  return inTeam([tool], async (team) => {
    grant(team, OPERATOR, { caller: "oski", category: "act" });
    const task = createTask(team, { text: "act", requesterId: "key:operator", requesterName: "operator" });
    const action = await propose(team, task, { tool, input: {}, callKey: "1" }, new AbortController().signal);
    expect(action.state).toBe("released");
    const notes = ["People from another organisation can read #shared."];
    updateAction(team, action, { preview: { summary: "Post to #shared", notes } });

    await runAction(team, action.id, {
      mayHaveRun: false,
      since: Date.now(),
      progress: 0,
      saveProgress() {},
    });
    expect(getAction(team, action.id)).toMatchObject({ state: "pending", rule: "shared" });
    expect(tool.run).not.toHaveBeenCalled();
  });
});
