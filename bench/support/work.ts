import assert from "node:assert/strict";
import type { TaskView } from "../../src/agent/schemas.ts";
import type { ActionView } from "../../src/gate/schemas.ts";
import type { Rig } from "./rig.ts";
import { pollUntil } from "./timing.ts";

export const SUBMISSION = {
  agentId: "bench",
  category: "format-code",
  action: "Run the formatter on src/",
  irreversibility: "reversible",
};

/** Runs a task through the API to its end, approving whatever it holds. Gives the ids of what was held. */
export async function runTask(rig: Rig, text: string): Promise<{ id: string; actionIds: string[] }> {
  let task = await rig.api<TaskView>("POST /tasks", { text });
  const actionIds: string[] = [];
  while (task.reply === null) {
    for (const id of task.pendingActionIds) {
      await rig.api(`POST /actions/${id}/decision`, { decision: "approve" });
      actionIds.push(id);
    }
    // A task that was waiting before the call is reported only when the wait ends.
    task = await rig.api(`GET /tasks/${task.id}`);
    if (task.pendingActionIds.length === 0) task = await rig.api(`GET /tasks/${task.id}?wait=1`);
  }
  assert.equal(task.state, "done", task.reply);
  return { id: task.id, actionIds };
}

/** Submits a generated `read` tool with this body, and approves it. It needs OSKI_ENABLE_CODEGEN. */
export async function addTool(rig: Rig, name: string, body: string): Promise<void> {
  const { actionId } = await rig.api<{ actionId: string }>("POST /tools", { source: toolSource(name, body) });
  await rig.api(`POST /actions/${actionId}/decision`, { decision: "approve" });
  await pollUntil("the tool's approval", async () => {
    const { state } = await rig.api<ActionView>(`GET /actions/${actionId}`);
    return state === "succeeded";
  });
}

export function toolSource(name: string, body: string): string {
  const manifest = `name: "${name}", description: "Works out a number.", scope: "read"`;
  return `export default { ${manifest}, inputSchema: { type: "object" }, run(input) { ${body} } };`;
}
