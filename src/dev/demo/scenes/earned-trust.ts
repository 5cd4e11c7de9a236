import { print } from "../../../cli/output.ts";
import type { TrustView } from "../../../client/types.ts";
import { callTool, inTurns, type ModelRequest } from "../../stand-ins/index.ts";
import type { MessageRef } from "../../stand-ins/slack/workspace.ts";
import { check, hasButton, type Scene, type Stage } from "../stage.ts";
import { narrate } from "../transcript.ts";

const APPROVALS = 12;
const BAR_WIDTH = 30;

function notePath(day: number): string {
  return `standups/day-${day}.md`;
}

function askForNote({ slack, model }: Stage, day: number): Promise<MessageRef> {
  const content = `Day ${day}: no blockers.`;
  model.script = inTurns<ModelRequest>(
    callTool("write_file", { file_path: notePath(day), content }),
    ({ toolResults }) => (toolResults[0]?.isError ? toolResults[0].text : "Saved."),
  );
  return slack.mention(`Save "${content}" as ${notePath(day)}`);
}

async function recordOf({ oski }: Stage): Promise<TrustView> {
  const record = (await oski.team.trust()).find(({ category }) => category === "write_file");
  check(record, "write_file has a record");
  return record;
}

async function hasNote({ oski }: Stage, day: number): Promise<boolean> {
  return (await oski.files.list()).some(({ path }) => path === notePath(day));
}

async function earn(stage: Stage): Promise<void> {
  for (let day = 1; day <= APPROVALS; day++) {
    const request = await askForNote(stage, day);
    const card = await stage.replyTo(request, `the card for note ${day}`, hasButton("Approve"));
    if (day === 1) {
      stage.show(request);
      stage.show(card);
      narrate(`The member approves this note and ${APPROVALS - 1} more, and trust in write_file grows:`);
    }
    await stage.slack.click(card, "Approve");
    await stage.answerTo(request);
    const { score } = await recordOf(stage);
    const bar = "█".repeat(Math.round(score * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
    print(`    approval ${String(day).padStart(2)}  ${bar} ${score.toFixed(2)}`);
  }
}

export const earnedTrust: Scene = {
  title: "Trust is earned slowly and lost at once",
  async play(stage) {
    const { oski, show, replyTo, answerTo, click, waitFor } = stage;
    await earn(stage);

    const day = APPROVALS + 1;
    const request = show(await askForNote(stage, day));
    const receipt = show(await replyTo(request, "a receipt with Undo", hasButton("Undo")));
    // The answer is streamed, and may begin before the receipt is posted.
    await replyTo(request, "Oski's answer", (reply) => reply.ts !== receipt.ts);
    const unattended = (await oski.listActions()).filter(({ verdict }) => verdict === "auto");
    check(unattended.length === 1 && (await hasNote(stage, day)), "this note alone was written unattended");
    narrate("No one was asked: the verdict was auto.");

    await click(receipt, "Undo");
    await waitFor("probation", async () => (await recordOf(stage)).probation > 0);
    check(!(await hasNote(stage, day)), "Undo removed the note");
    narrate(`The note is gone, and write_file has lost auto. ${(await recordOf(stage)).distance}`);

    const next = show(await askForNote(stage, day + 1));
    const card = show(await replyTo(next, "a card again", hasButton("Approve")));
    await click(card, "Approve");
    show(await answerTo(next));
  },
};
