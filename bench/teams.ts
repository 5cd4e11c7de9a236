import assert from "node:assert/strict";
import type { SlackWorkspace } from "../src/dev/stand-ins/index.ts";
import { type Bench, run } from "./support/bench.ts";
import { atMost, type Figure, median } from "./support/figures.ts";
import { Mentions, ratePerSecond } from "./support/mentions.ts";
import type { Rig } from "./support/rig.ts";
import { interleave } from "./support/timing.ts";

const MENTIONS_A_TEAM = 3;

/** Goes through OAuth as a browser would. */
async function install({ runtime, slack }: Rig, teamId: string): Promise<SlackWorkspace> {
  const workspace = slack.addWorkspace(teamId);
  const { headers } = await fetch(`${runtime.url}/slack/install`, { redirect: "manual" });
  const state = new URL(headers.get("location") ?? "").searchParams.get("state") ?? "";
  const callback = `${runtime.url}/slack/oauth/callback?${new URLSearchParams({ state, code: workspace.authorize() })}`;
  const response = await fetch(callback, {
    headers: { cookie: headers.get("set-cookie")?.split(";")[0] ?? "" },
  });
  assert.equal(response.status, 200, await response.text());
  return workspace;
}

/** The resident memory of the one workerd that this process has started. */
async function workerdMegabytes(): Promise<number> {
  const { stdout } = await run("ps", ["-A", "-o", "ppid=,rss=,comm="]);
  const found = [...stdout.matchAll(new RegExp(`^ *${process.pid} +(\\d+) .*workerd$`, "gm"))];
  assert.equal(found.length, 1, "Expected one workerd");
  return Number(found[0]?.[1]) / 1024;
}

/** Many installed teams ask at once, beside one team that asks as much. */
export async function teams(bench: Bench): Promise<Figure[]> {
  const teamIds = Array.from({ length: bench.size(200, 10) }, (_, index) => `TBENCH${index}`);
  const rig = await bench.start("oski", { OSKI_SLACK_ALLOWED_TEAMS: teamIds.join() });
  const mentions = new Mentions(rig);
  const count = teamIds.length * MENTIONS_A_TEAM;
  await mentions.burstRate(count);
  const aloneMegabytes = await workerdMegabytes();

  const workspaces: SlackWorkspace[] = [];
  for (const teamId of teamIds) workspaces.push(await install(rig, teamId));
  await mentions.burstMs(workspaces);
  // Every team asks once before any asks again.
  const everyone = Array.from({ length: MENTIONS_A_TEAM }, () => workspaces).flat();
  let megabytes = 0;
  const { one, many } = await interleave(
    {
      one: () => mentions.burstMs(Array(count).fill(rig.slack)),
      async many() {
        const finishedMs = await mentions.burstMs(everyone);
        megabytes = Math.max(megabytes, await workerdMegabytes());
        return finishedMs;
      },
    },
    { warmUp: 0, rounds: bench.size(2, 1), pauseMs: 700 },
  );
  mentions.checkAnsweredOnce();

  // A team is starved if it has no answer by the time that another team has all of its own.
  const starved = many.map((finishedMs) => {
    const firstTeamDoneMs = Math.min(...finishedMs.slice(-teamIds.length));
    return finishedMs.slice(0, teamIds.length).filter((ms) => ms > firstTeamDoneMs).length;
  });
  const work = `${teamIds.length} teams at once`;
  return [
    {
      work: `${work}, ${MENTIONS_A_TEAM} mentions each`,
      value: median(many.map(ratePerSecond)),
      unit: "answers/s",
      beside: ["one team", median(one.map(ratePerSecond))],
    },
    { work: `${work}, starved`, value: Math.max(...starved), unit: "teams", target: atMost(0) },
    { work: `${work}, workerd's memory`, value: megabytes, unit: "MB", beside: ["one team", aloneMegabytes] },
  ];
}
