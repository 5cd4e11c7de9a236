import { visibleText } from "../../stand-ins/index.ts";
import { answerFromFiles } from "../answer-from-files.ts";
import { check, type Scene } from "../stage.ts";
import { narrate } from "../transcript.ts";

export const answer: Scene = {
  title: "An answer from the team's files",
  async play({ slack, model, show, answerTo }) {
    model.script = answerFromFiles;
    const callsBefore = model.requests.length;
    const question = show(await slack.mention("How do we roll back a deploy?"));
    const reply = show(await answerTo(question));
    check(visibleText(reply).includes("make rollback"), "the answer has the runbook's command");
    check(visibleText(reply).includes("/files/view?path="), "the answer links to its source");
    check(model.requests.length === callsBefore + 1, "the answer took one model call");
    narrate(
      "The best passages came with the question, so that took one model call. In Slack, the file's name is a link to those lines.",
    );
  },
};
