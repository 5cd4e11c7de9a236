import { visibleText } from "../../stand-ins/index.ts";
import { answerFromFiles } from "../answer-from-files.ts";
import { check, type Scene } from "../stage.ts";

export const answer: Scene = {
  title: "An answer from the team's files",
  async play({ slack, model, show, answerTo }) {
    model.script = answerFromFiles;
    const question = show(await slack.mention("How do we roll back a deploy?"));
    const reply = show(await answerTo(question));
    check(visibleText(reply).includes("make rollback"), "the answer has the runbook's command");
  },
};
