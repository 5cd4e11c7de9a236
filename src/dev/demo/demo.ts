import { note, print } from "../../cli/output.ts";
import { syncFolder } from "../../cli/sync/index.ts";
import { dollars } from "../../cli/views.ts";
import { messageOf } from "../../core/refusal.ts";
import { plural } from "../../core/text.ts";
import { EXAMPLE_WORKSPACE } from "../local/package-root.ts";
import { settingsIn } from "../local/settings.ts";
import { SCENES } from "./scenes/index.ts";
import { check, type Scene, type Stage, setStage } from "./stage.ts";
import { narrate, printTitle } from "./transcript.ts";

const LAST_LINES = 5;

async function playScene(stage: Stage, scene: Scene): Promise<void> {
  try {
    await scene.play(stage);
  } catch (cause) {
    note("\nOski's last messages and log lines:");
    for (const post of stage.slack.posts.slice(-LAST_LINES)) stage.show(post);
    note(stage.logs.slice(-LAST_LINES).join("\n"));
    throw new Error(`"${scene.title}" did not go as told. ${messageOf(cause)}`, { cause });
  }
}

export async function playDemo(scenes: Scene[] = SCENES): Promise<void> {
  // Only the model's settings: no other may point the demo at a real Slack or change its rules.
  const given = Object.entries(settingsIn(process.env)).filter(([name]) => name.startsWith("ANTHROPIC_"));
  const settings = Object.assign(Object.fromEntries(given), ...scenes.map((scene) => scene.settings));
  const isReal = Boolean(settings.ANTHROPIC_API_KEY);
  print("Oski: the real Worker on workerd, with local D1 and R2, and a stand-in for Slack.", "bold");
  print(
    isReal
      ? "Tasks use the real model, with your ANTHROPIC_API_KEY. The supervisor is scripted."
      : "The model and the supervisor are scripted stand-ins. Set ANTHROPIC_API_KEY for the real model.",
    "yellow",
  );

  const stage = await setStage(settings);
  try {
    const { uploaded } = await syncFolder(stage.oski.files, EXAMPLE_WORKSPACE);
    narrate(`The team has ${plural(uploaded.length, "file")}, from examples/workspace.`);
    for (const [index, scene] of scenes.entries()) {
      printTitle(`${index + 1}. ${scene.title}`);
      await playScene(stage, scene);
    }
    const [audit, { budget }] = await Promise.all([stage.oski.team.verifyAudit(), stage.oski.status()]);
    check(audit.ok, "the audit log is whole");
    printTitle("The end");
    narrate(
      `All of this is in ${plural(audit.rows, "row")} of a hash-chained audit log. It used ` +
        `${dollars(budget.spentUsd)} of the day's ${dollars(budget.capUsd)}${isReal ? "" : ", in pretend money"}.`,
    );
  } finally {
    await stage.stop();
  }
}
