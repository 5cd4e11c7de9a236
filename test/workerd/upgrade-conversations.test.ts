import { expect, test } from "vitest";
import { upgradeConversations } from "../../src/agent/upgrade-conversations.ts";
import { inTeam } from "./gate/setup.ts";

const TASKS = 2500;
const thinking = { type: "thinking", thinking: "Let me look. ".repeat(20), signature: "s".repeat(400) };
const call = { id: "toolu_1", name: "read_file", input: { file_path: "a.md" } };
const text = "An answer. ".repeat(40);
const oldReply = (stopReason, block) => ({
  kind: "reply",
  model: "m",
  content: [thinking, block],
  stopReason,
});
const newReply = (stop, part) => ({
  kind: "reply",
  model: "m",
  parts: [{ kind: "opaque", from: "anthropic", data: thinking }, part],
  stop,
});
const request = { kind: "request", text: "x".repeat(500) };
const result = { kind: "result", toolUseId: call.id, text: "x".repeat(1500), isError: false };

test("an upgrade that is cut off goes on, passes a damaged row, and then costs a start nothing", () =>
  inTeam([], async (team) => {
    const { storage } = team;
    const steps = [
      request,
      oldReply("tool_use", { type: "tool_use", ...call }),
      result,
      oldReply("end_turn", { type: "text", text }),
    ];
    const damaged = '{"kind":"reply",';
    storage.sql.exec("INSERT INTO steps (task_seq, step, at) VALUES (0, ?, 0)", damaged);
    storage.sql.exec(
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
       INSERT INTO steps (task_seq, step, at) SELECT i, value, 0 FROM n CROSS JOIN json_each(?)`,
      TASKS,
      JSON.stringify(steps),
    );
    await storage.sync();

    let slices = 0;
    const sync = () => (++slices === 2 ? Promise.reject(new Error("reset")) : storage.sync());
    const { sql, kv } = storage;
    await expect(upgradeConversations({ storage: { sql, kv, sync } })).rejects.toThrow("reset");
    await upgradeConversations(team);

    const upgraded = [
      request,
      newReply("calls", { kind: "call", ...call }),
      result,
      newReply("done", { kind: "text", text }),
    ];
    const count = (step) => sql.exec("SELECT count(*) AS n FROM steps WHERE step = ?", step).one().n;
    expect(upgraded.map((step) => count(JSON.stringify(step)))).toEqual(Array(4).fill(TASKS));
    expect(count(damaged)).toBe(1);
    await upgradeConversations({ storage: { kv } });
  }));
