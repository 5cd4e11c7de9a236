import * as fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { editAction } from "../../../src/agent/edit-action.ts";
import { propose } from "../../../src/agent/propose.ts";
import { runAction } from "../../../src/agent/run-action.ts";
import { endTask } from "../../../src/agent/task-state.ts";
import { Refusal } from "../../../src/core/refusal.ts";
import { decide } from "../../../src/gate/decide.ts";
import { runActionJob } from "../../../src/gate/lifecycle.ts";
import { recordSetback } from "../../../src/gate/outcome.ts";
import { listActions } from "../../../src/gate/store.ts";
import { submitOutside } from "../../../src/gate/submit.ts";
import { getCategory } from "../../../src/gate/trust/categories.ts";
import { grant, revoke, setFloor, setPaused } from "../../../src/gate/trust/changes.ts";
import { judge, LEVELS } from "../../../src/gate/verdict.ts";
import { handler } from "../../../src/runtime/jobs.ts";
import { createTask } from "../../../src/runtime/tasks.ts";
import { jobWork } from "../../../src/team/job-runner.ts";
import { inTeam } from "./setup.ts";

/** The supervisor's opinion is written in the text that it is shown. */
const opinionOf = vi.hoisted(() => (text) => ({ verdict: text.split(" ")[0], score: 0.9, why: "" }));
vi.mock("../../../src/model/supervisor.ts", () => ({
  askSupervisor: async (_team, _charge, { data }) => ({
    answer: opinionOf(data.input.text ?? data.input.action),
  }),
}));
afterEach(() => vi.restoreAllMocks());

const MEMBER = { kind: "person", id: "UMEMBER", name: "member", isAdmin: false, isApprover: true };
const ADMIN = { ...MEMBER, id: "UADMIN", isAdmin: true };
const AGENT = { kind: "key", id: "k", name: "ci", scope: "agent" };
const CATEGORIES = ["oski", "ci"].map((caller) => ({ caller, category: "announce" }));

const opinion = fc.constantFrom("auto", "auto", "auto", "auto", "supervised", "escalate");
const which = fc.nat(3);
const step = (name, fields = {}) => fc.record({ name: fc.constant(name), ...fields });
const change = fc.oneof(
  ...["grant", "revoke", "pause", "resume"].map((name) => step(name)),
  ...["stop", "reject", "wrong"].map((name) => step(name, { which })),
  step("floor", { level: fc.constantFrom(...LEVELS) }),
  step("edit", { which, opinion }),
  { weight: 4, arbitrary: step("approve", { which, by: fc.constantFrom(MEMBER, MEMBER, ADMIN) }) },
);
const anyStep = fc.oneof(
  { weight: 4, arbitrary: change },
  { weight: 2, arbitrary: step("submit", { opinion, isOwn: fc.constantFrom(true, true, false) }) },
  {
    weight: 3,
    arbitrary: step("try", {
      slack: fc.constantFrom("ok", "ok", "limited", "lost before", "lost after"),
      // What happens after the try has started, and before its post.
      meanwhile: fc.option(change, { freq: 2 }),
    }),
  },
);

/** Plays the steps on the real code. What people have said is kept apart here, and judged by the verdict table. */
function play(steps, seen) {
  const said = { isGranted: false, isPaused: false, floor: null, calledOff: new Set(), approvals: new Map() };
  const [posts, faults] = [[], []];
  let [weather, meanwhile, serial] = ["ok", undefined, 0];
  const announce = {
    name: "announce",
    scope: "live",
    isSafeToResume: true,
    asksBeforeEffects: true,
    inputSchema: z.object({ text: z.string() }),
    async run({ text }, { slack }) {
      await meanwhile?.();
      await slack.post("CGENERAL", text);
    },
  };

  return inTeam([announce], async (team) => {
    const all = () => listActions(team, {}, 100, "newest");
    const textOf = ({ input }) => input.text ?? input.action;

    function isAllowed(action) {
      const { verdict } = judge({
        ...said,
        declared: null,
        opinion: opinionOf(textOf(action)),
        isOnProbation: getCategory(team, action).probation > 0,
        trustScore: 0,
        trustThreshold: 1,
      });
      const approver = said.approvals.get(textOf(action));
      if (said.calledOff.has(action.id)) return false;
      return verdict === "auto" || approver === ADMIN || (approver === MEMBER && verdict === "supervised");
    }

    vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
      if (!String(url).endsWith("chat.postMessage"))
        return Response.json({ ok: true, messages: posts, channel: { id: "CGENERAL", name: "general" } });
      const fields = new URLSearchParams(init.body);
      const action = all().find((each) => textOf(each) === fields.get("text"));
      if (!action || !isAllowed(action)) faults.push(`sent after a no: ${fields.get("text")}`);
      if (weather === "limited") return new Response("", { status: 429, headers: { "retry-after": "1" } });
      if (weather !== "lost before")
        posts.push({
          ts: `${++serial}.0`,
          text: fields.get("text"),
          metadata: JSON.parse(fields.get("metadata")),
        });
      return weather === "ok"
        ? Response.json({ ok: true, ts: posts.at(-1).ts })
        : new Response("", { status: 500 });
    });

    const moves = {
      async submit({ opinion, isOwn }) {
        const text = `${opinion} ${++serial}`;
        if (!isOwn) return submitOutside(team, AGENT, { agentId: "ci", category: "announce", action: text });
        const task = createTask(team, { text, requesterId: MEMBER.id, requesterName: "member" });
        await propose(
          team,
          task,
          { tool: announce, input: { text }, callKey: text },
          new AbortController().signal,
        );
      },
      async edit({ opinion }, { id, version, tool }) {
        const input = { [tool ? "text" : "action"]: `${opinion} ${++serial}` };
        await editAction(team, MEMBER, { actionId: id, version, input });
      },
      approve({ by }, action) {
        decide(team, by, { actionId: action.id, decision: "approve" });
        said.approvals.set(textOf(action), by);
      },
      reject(_, { id }) {
        decide(team, ADMIN, { actionId: id, decision: "reject" });
        said.calledOff.add(id);
      },
      wrong(_, { id }) {
        recordSetback(team, ADMIN, id, "markedWrongBy");
        said.calledOff.add(id);
      },
      stop(_, { id, taskId }) {
        if (taskId && endTask(team, taskId, "cancelled", null, MEMBER.id)) said.calledOff.add(id);
      },
      grant() {
        for (const key of CATEGORIES) grant(team, ADMIN, key);
        said.isGranted = true;
      },
      revoke() {
        for (const key of CATEGORIES) revoke(team, ADMIN, key);
        said.isGranted = false;
      },
      floor({ level }) {
        for (const key of CATEGORIES) setFloor(team, ADMIN, key, level);
        said.floor = level;
      },
      pause() {
        setPaused(team, ADMIN, true);
        said.isPaused = true;
      },
      resume() {
        setPaused(team, ADMIN, false);
        said.isPaused = false;
      },
      async try({ slack, meanwhile: change }) {
        weather = slack;
        meanwhile = () => {
          meanwhile = undefined;
          return change && take(change);
        };
        team.storage.sql.exec("DELETE FROM jobs WHERE kind != ?", runActionJob.name);
        const run = handler(runActionJob, (_, { actionId }, attempt) => runAction(team, actionId, attempt));
        await Promise.all(jobWork(team, [run]).begin(Date.now() + 86_400_000));
      },
    };

    async function take(step) {
      const action = all().at(step.which % all().length);
      if (step.which !== undefined && !action) return;
      const pending = all().filter(({ state }) => state === "pending");
      try {
        await moves[step.name](step, action);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
      for (const each of all().filter(({ state }) => state === "released")) {
        if (!isAllowed(each)) faults.push(`listed as released after ${step.name}: ${textOf(each)}`);
        const wasPending = pending.some(({ id }) => id === each.id);
        if (wasPending && !each.decidedBy) faults.push(`released by no one: ${textOf(each)}`);
      }
    }

    const drain = { name: "try", slack: "ok" };
    for (const each of [{ name: "grant" }, ...steps, drain, drain]) await take(each);
    expect(faults).toEqual([]);
    for (const action of all().filter(({ tool }) => tool)) {
      const count = posts.filter(({ text }) => text === textOf(action)).length;
      expect([action.state, count]).toEqual([action.state, Number(action.state === "succeeded")]);
      expect(["released", "running", "unknown", "failed"]).not.toContain(action.state);
      seen.add(`${action.state}${action.recall ? " after a recall" : ""}`);
    }
  });
}

test("in any order of events, nothing takes effect that the gate would refuse then, and nothing twice", async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(anyStep, { minLength: 6, maxLength: 30, size: "max" }), (steps) =>
      play(steps, seen),
    ),
    { seed: 20270102, numRuns: 80 },
  );
  const recalled = ["succeeded", "pending", "cancelled"].map((state) => `${state} after a recall`);
  expect([...seen]).toEqual(expect.arrayContaining(["succeeded", ...recalled]));
});
