import assert from "node:assert/strict";
import { say, visibleText } from "../src/dev/stand-ins/index.ts";
import type { Bench } from "./support/bench.ts";
import { atMost, type Figure, median } from "./support/figures.ts";
import { answerTo, Mentions } from "./support/mentions.ts";
import { patiently, pollUntil } from "./support/timing.ts";

const REST_OF_ANSWER = `${" and so on".repeat(50)} to the last word.`;

/** From the model's first text to the Slack call that carries it. */
export async function firstWords(bench: Bench): Promise<Figure[]> {
  const rig = await bench.start();
  const mentions = new Mentions(rig);

  async function delayMs(overMs: number): Promise<number> {
    let firstTextAt = Number.NaN;
    rig.model.script = (request) => {
      firstTextAt = performance.now();
      return say(answerTo(request) + REST_OF_ANSWER, { overMs });
    };
    const { answeredAt } = await mentions.send();
    const shownAt = await patiently("the first words", answeredAt);
    await pollUntil("the stream to end", () =>
      rig.slack.posts.every((post) => post.stream?.state !== "open"),
    );
    assert.ok(visibleText(rig.slack.posts.at(-1) ?? {}).includes(REST_OF_ANSWER), "The answer is not whole");
    return shownAt - firstTextAt;
  }

  await delayMs(300);
  const overMs = bench.size(5000, 1000);
  const samples: number[] = [];
  while (samples.length < bench.size(3, 1)) samples.push(await delayMs(overMs));
  mentions.checkAnsweredOnce();
  const work = `First words in Slack after the model's first text, ${overMs / 1000} s stream`;
  return [{ work, value: median(samples), unit: "ms", target: atMost(300) }];
}
