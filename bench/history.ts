import assert from "node:assert/strict";
import type { AuditCheck } from "../src/features/audit/check.ts";
import { apiCases } from "./history/api-cases.ts";
import { pageCases } from "./history/page-cases.ts";
import { slackCases } from "./history/slack-cases.ts";
import { type Case, startTeam, type Team } from "./history/team.ts";
import type { Bench } from "./support/bench.ts";
import { type Figure, formatNumber, markdownTable, median, withinTimes } from "./support/figures.ts";
import { interleave, mapValues, timeMs } from "./support/timing.ts";

const TARGET = 1.5;
const SHOWN = 12;
/** Enough to fill every list's page. It tells a longer answer from a slower query. */
const FULL_PAGES = 1000;

type Teams = Record<"empty" | "paged" | "old", Team>;
type Timing = Record<keyof Teams, number> & { name: string };

/** The worst of a hundred short medians is mostly chance, so a miss is timed again at length, and that stands. */
async function timeCase(bench: Bench, teams: Teams, [name, prepare]: [string, Case]): Promise<Timing> {
  async function timeFor(warmUp: number, rounds: number): Promise<Timing> {
    const contenders = mapValues(teams, (team) => async () => timeMs(await prepare(team)));
    return { name, ...mapValues(await interleave(contenders, { warmUp, rounds }), median) };
  }
  const first = await timeFor(bench.size(2, 1), bench.size(7, 1));
  return first.old / first.empty > TARGET ? timeFor(0, bench.size(21, 3)) : first;
}

function worstFirst(timings: Timing[], baseline: keyof Teams): Timing[] {
  return timings.toSorted((a, b) => b.old / b[baseline] - a.old / a[baseline]);
}

/** Every command, route and page for a team with a long history, beside an empty team. */
export async function history(bench: Bench): Promise<Figure[]> {
  const count = bench.size(100_000, 5000);
  const teams = {
    empty: await startTeam(bench, 0),
    paged: await startTeam(bench, FULL_PAGES),
    old: await startTeam(bench, count),
  };
  const groups = {
    "console pages": await pageCases(Object.values(teams)),
    "API requests": await apiCases(teams.empty),
    "Slack commands": slackCases(),
  };
  // Reads go first, while the empty team is still empty.
  const isWrite = ([name]: [string, Case]): number => Number(/^(POST|PUT|PATCH|DELETE|\/oski) /.test(name));
  const timings: Timing[] = [];
  for (const one of Object.values(groups)
    .flat()
    .toSorted((a, b) => isWrite(a) - isWrite(b))) {
    try {
      timings.push(await timeCase(bench, teams, one));
    } catch (error) {
      // One route that needs new input should not cost the figures of all the others.
      bench.notes.push(`**\`${one[0]}\` failed and is not in the table:** ${error}`);
      process.exitCode = 1;
    }
  }

  const past = `${formatNumber(count)} past tasks and actions`;
  const figures = Object.entries(groups).flatMap(([group, cases]) => {
    const own = timings.filter(({ name }) => cases.some(([other]) => other === name));
    const baselines = { empty: "empty team", paged: `${formatNumber(FULL_PAGES)} tasks` };
    return (["empty", "paged"] as const).flatMap((baseline) =>
      worstFirst(own, baseline)
        .slice(0, 1)
        .map(
          (worst): Figure => ({
            work: `${past}, worst of ${own.length} ${group}: \`${worst.name}\``,
            value: worst.old,
            unit: "ms",
            beside: [baselines[baseline], worst[baseline]],
            target: baseline === "empty" ? withinTimes(TARGET) : undefined,
          }),
        ),
    );
  });

  const verifyMs = await timeMs(async () => {
    const { ok, rows, problem } = await teams.old.rig.api<AuditCheck>("GET /audit/verify");
    assert.ok(ok && rows > 2 * count, `The audit trail has ${rows} whole rows. ${problem}`);
  });
  figures.push({ work: `${past}, checking the whole audit trail`, value: verifyMs, unit: "ms" });

  const missed = timings.filter(({ old, empty }) => old / empty > TARGET).length;
  const rows = worstFirst(timings, "empty")
    .slice(0, Math.max(SHOWN, missed))
    .map(({ name, empty, paged, old }) => [`\`${name}\``, ...[empty, paged, old].map(formatNumber)]);
  const header = [
    "Request",
    "Empty, ms",
    ...[FULL_PAGES, count].map((tasks) => `${formatNumber(tasks)} tasks, ms`),
  ];
  bench.notes.push(
    `${missed} of ${timings.length} requests miss ${TARGET}×. The worst:`,
    markdownTable(header, rows),
  );
  return figures;
}
