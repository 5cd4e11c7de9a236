import type { Bench, WorkerName } from "./support/bench.ts";
import { workerdCpuMs } from "./support/cpu.ts";
import { type Figure, median, withinTimes } from "./support/figures.ts";
import { answerTo, Mentions } from "./support/mentions.ts";
import { interleave } from "./support/timing.ts";

/** The CPU time that a new workerd has used by each point. */
interface ColdStart {
  loadedMs: number;
  answeredMs: number;
}

async function startCold(bench: Bench, name: WorkerName): Promise<ColdStart> {
  const rig = await bench.start(name);
  // The bare Worker sends no tools.
  rig.model.oneShot = answerTo;
  const mentions = new Mentions(rig);
  // The first run makes the tables. What is timed is a team that wakes, with no work left over.
  await mentions.ask();
  await rig.runtime.evict();
  await rig.runtime.restart();
  const loadedMs = workerdCpuMs();
  await mentions.ask();
  const answeredMs = workerdCpuMs();
  await bench.stopAll();
  return { loadedMs, answeredMs };
}

/** CPU time, so that a busy machine changes the result little. */
export async function startup(bench: Bench): Promise<Figure[]> {
  const names: WorkerName[] = bench.baseline ? ["bare", "oski", "baseline"] : ["bare", "oski"];
  const contenders = Object.fromEntries(names.map((name) => [name, () => startCold(bench, name)]));
  const samples = await interleave(contenders, { warmUp: 0, rounds: bench.size(7, 1) });

  function figure(work: string, point: keyof ColdStart): Figure {
    const typical = (name: WorkerName): number => median(samples[name]?.map((one) => one[point]) ?? []);
    const overBare = (name: WorkerName): number => typical(name) - typical("bare");
    return {
      work: `${work}, CPU over a bare Worker`,
      value: overBare("oski"),
      unit: "ms",
      beside: bench.baseline ? ["the baseline", overBare("baseline")] : undefined,
    };
  }
  return [
    { ...figure("Start-up", "loadedMs"), target: bench.baseline ? withinTimes(0.5) : undefined },
    figure("Start-up and the first answer", "answeredMs"),
  ];
}
