import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { verdict } from "../src/dev/stand-ins/index.ts";
import type { CreatedKey } from "../src/features/keys/schemas.ts";
import type { ActionView } from "../src/gate/schemas.ts";
import type { Bench } from "./support/bench.ts";
import { type Figure, median, withinTimes } from "./support/figures.ts";
import { callApi } from "./support/rig.ts";
import { interleave, mapValues, timeMs } from "./support/timing.ts";
import { SUBMISSION } from "./support/work.ts";

const SUPERVISOR_MS = 300;

/** An outside agent's submission, beside the one supervisor call that it needs. */
export async function submit(bench: Bench): Promise<Figure[]> {
  const { api, model, runtime } = await bench.start();
  const { key } = await api<CreatedKey>("POST /keys", { name: "bench" });
  let calls = 0;

  async function viaOski(): Promise<void> {
    const submission = { ...SUBMISSION, action: `${SUBMISSION.action} (${calls++})` };
    const action = await callApi<ActionView>(runtime.url, "POST /actions", submission, key);
    assert.notEqual(action.score, null, "The supervisor gave no opinion");
  }

  for (let left = bench.size(100, 5); left > 0; left--) await viaOski();
  const body = JSON.stringify(model.requests.at(-1)?.body);
  const headers = { authorization: `Bearer ${model.apiKey}`, "anthropic-version": "2026-10-21" };

  async function direct(): Promise<void> {
    calls++;
    const response = await fetch(`${model.url}/v1/messages`, { method: "POST", headers, body });
    assert.equal(response.status, 200, await response.text());
  }

  model.oneShot = () => sleep(SUPERVISOR_MS, verdict());
  const figures: Figure[] = [];
  for (const atOnce of [1, 50]) {
    const together = (call: () => Promise<void>) => (): Promise<number[]> =>
      Promise.all(Array.from({ length: atOnce }, () => timeMs(call)));
    const rounds = { warmUp: 1, rounds: bench.size(7, 1), pauseMs: 100 };
    const samples = await interleave(mapValues({ viaOski, direct }, together), rounds);
    figures.push({
      work: `Submission with a ${SUPERVISOR_MS} ms supervisor, ${atOnce === 1 ? "alone" : `${atOnce} at once`}, p50`,
      value: median(samples.viaOski.flat()),
      unit: "ms",
      beside: ["the call alone", median(samples.direct.flat())],
      target: withinTimes(1.1),
    });
  }
  assert.equal(model.requests.length, calls, "Each submission must cost one supervisor call");
  return figures;
}
