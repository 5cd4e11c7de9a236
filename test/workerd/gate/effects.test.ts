import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { propose } from "../../../src/agent/propose.ts";
import { runAction } from "../../../src/agent/run-action.ts";
import { endTask } from "../../../src/agent/task-state.ts";
import { OPERATOR } from "../../../src/core/actor.ts";
import { audienceOf } from "../../../src/core/audience.ts";
import { Refusal } from "../../../src/core/refusal.ts";
import { decide } from "../../../src/gate/decide.ts";
import { recordOutcome, recordSetback } from "../../../src/gate/outcome.ts";
import { reviewAfterDeploy } from "../../../src/gate/start-up.ts";
import { getAction } from "../../../src/gate/store.ts";
import { submitOutside } from "../../../src/gate/submit.ts";
import { getCategory } from "../../../src/gate/trust/categories.ts";
import { grant, setPaused } from "../../../src/gate/trust/changes.ts";
import { createTask } from "../../../src/runtime/tasks.ts";
import { slackOf } from "../../../src/slack/api/client.ts";
import { filesFor } from "../../../src/workspace/team-workspace.ts";
import { inTeam } from "./setup.ts";

vi.mock("../../../src/model/supervisor.ts", () => ({
  askSupervisor: async () => ({ answer: { verdict: "auto", score: 0.9, why: "" } }),
}));
afterEach(() => vi.restoreAllMocks());

const AGENT = { kind: "key", id: "k", name: "ci", scope: "agent" };
const SHOP = "https://shop.example.com/orders";

/** Releases one call of a granted tool. `tryOnce` runs it, and gives the action as it then stands. */
function withReleased(fields, test) {
  const tool = {
    name: "act",
    scope: "live",
    hosts: ["shop.example.com"],
    inputSchema: z.object({}),
    ...fields,
  };
  return inTeam([tool], async (team) => {
    grant(team, OPERATOR, { caller: "oski", category: "act" });
    const task = createTask(team, { text: "act", requesterId: "key:operator", requesterName: "operator" });
    const { id } = await propose(team, task, { tool, input: {}, callKey: "1" }, new AbortController().signal);
    async function tryOnce(mayHaveRun = false) {
      await runAction(team, id, { mayHaveRun, since: Date.now(), progress: 0, saveProgress() {} });
      return getAction(team, id);
    }
    await test({ team, tool, id, tryOnce, pause: () => setPaused(team, OPERATOR, true) });
  });
}

const spyOnFetch = () =>
  vi.spyOn(globalThis, "fetch").mockImplementation(async () => Response.json({ ok: true }));

test("a POST is held at the last moment, also if the tool swallows the error, and runs once when approved", () =>
  withReleased({}, async ({ team, tool, id, tryOnce, pause }) => {
    const sent = spyOnFetch();
    tool.run = async (_, { fetch }) => {
      await fetch(SHOP);
      pause();
      await fetch(SHOP, { method: "POST" }).catch(() => {});
    };
    expect(await tryOnce()).toMatchObject({ state: "pending", rule: "paused" });
    decide(team, OPERATOR, { actionId: id, decision: "approve" });
    expect((await tryOnce()).state).toBe("succeeded");
    expect(sent.mock.calls.map(([, { method }]) => method)).toEqual(["GET", "GET", "POST"]);
  }));

test("a tool that is stopped between two POSTs has failed, and is never offered again", () =>
  withReleased({}, async ({ tool, tryOnce, pause }) => {
    const sent = spyOnFetch();
    tool.run = async (_, { fetch }) => {
      await fetch(SHOP, { method: "POST" });
      pause();
      await fetch(SHOP, { method: "POST" });
    };
    expect(await tryOnce()).toMatchObject({
      state: "failed",
      result: expect.stringContaining("it had begun"),
    });
    expect(sent).toHaveBeenCalledTimes(1);
  }));

test("a file write is held after its last read", () =>
  withReleased({}, async ({ team, tool, tryOnce, pause }) => {
    tool.run = (_, { files }) => {
      const writing = files.write("notes.md", "new", null);
      pause();
      return writing;
    };
    expect(await tryOnce()).toMatchObject({ state: "pending", result: null });
    expect((await filesFor(team, audienceOf(OPERATOR)).current("notes.md")).version).toBeNull();
  }));

test("a post is held after it has waited for its turn behind stalled calls", () =>
  withReleased({}, async ({ team, tool, tryOnce, pause }) => {
    const stalled = Promise.withResolvers();
    const sent = spyOnFetch().mockImplementation(() =>
      stalled.promise.then(() => Response.json({ ok: true })),
    );
    const others = [1, 2, 3, 4].map(() => slackOf(team).auth.test());
    tool.run = async (_, { slack }) => {
      const posting = slack.post("CGENERAL", "News");
      await Promise.all([posting, scheduler.wait(0).then(pause).then(stalled.resolve), ...others]);
    };
    expect((await tryOnce()).state).toBe("pending");
    expect(sent.mock.calls.map(([url]) => String(url)).join()).not.toContain("postMessage");
  }));

test("a tool with effects of its own is not resumed after a no, and goes to a person", () =>
  withReleased({ isSafeToResume: true }, async ({ tool, tryOnce, pause }) => {
    tool.run = vi.fn().mockRejectedValue(new Error("The shop is down."));
    await expect(tryOnce()).rejects.toThrow("The shop is down.");
    pause();
    expect((await tryOnce(true)).state).toBe("unknown");
    expect(tool.run).toHaveBeenCalledTimes(1);
  }));

test("a post that may have landed has not failed just because its next try is refused", () =>
  withReleased({ isSafeToResume: true, asksBeforeEffects: true }, async ({ tool, tryOnce }) => {
    spyOnFetch().mockRejectedValue(new Error("The connection broke."));
    tool.run = (_, { slack }) => slack.post("DMEMBER", "News");
    await expect(tryOnce()).rejects.toThrow("The connection broke.");
    tool.run = vi.fn().mockRejectedValue(new Refusal("not_found", "The requester has left the channel."));
    expect((await tryOnce(true)).state).toBe("unknown");
  }));

test("an action that is marked wrong while its request is out earns no trust by succeeding", () =>
  withReleased({}, async ({ team, tool, id, tryOnce, pause }) => {
    pause();
    decide(team, OPERATOR, { actionId: id, decision: "approve" });
    tool.run = (_, { beginEffect }) => {
      beginEffect();
      recordSetback(team, OPERATOR, id, "markedWrongBy");
    };
    expect(getCategory(team, await tryOnce())).toMatchObject({ n: 1, probation: 3 });
  }));

test("a task that is stopped while its held tool winds down leaves nothing to approve", () =>
  withReleased({}, async ({ team, tool, id, tryOnce, pause }) => {
    tool.run = async (_, { fetch }) => {
      pause();
      await fetch(SHOP, { method: "POST" }).catch(() => {});
      endTask(team, getAction(team, id).taskId, "cancelled", null);
    };
    spyOnFetch();
    expect((await tryOnce()).state).toBe("cancelled");
  }));

test.each([
  ["twelve external outcomes", [[12, undefined]], "pending"],
  ["twelve reversible outcomes", [[12, "reversible"]], "released"],
  [
    "twelve reversible outcomes and one external",
    [
      [12, "reversible"],
      [1, undefined],
    ],
    "released",
  ],
  [
    "eleven external outcomes and three reversible",
    [
      [11, undefined],
      [3, "reversible"],
    ],
    "pending",
  ],
])("a category stored with no level for its trust is judged by its actions: %s", (_name, runs, state) =>
  inTeam([], async (team) => {
    const submit = (irreversibility) =>
      submitOutside(team, AGENT, { agentId: "ci", category: "deploy", action: "Deploy", irreversibility });
    for (const level of runs.flatMap(([count, level]) => Array(count).fill(level))) {
      const { id: actionId } = await submit(level);
      decide(team, OPERATOR, { actionId, decision: "approve" });
      recordOutcome(team, AGENT, { actionId, success: true });
    }
    team.storage.sql.exec("UPDATE categories SET reversible_record = NULL");
    reviewAfterDeploy(team);
    expect((await submit("reversible")).state).toBe(state);
  }),
);
