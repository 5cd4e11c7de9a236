import { callTool, inTurns, type ModelRequest } from "../../stand-ins/index.ts";
import { check, hasButton, type Scene } from "../stage.ts";
import { narrate } from "../transcript.ts";

export const draft: Scene = {
  title: "A draft waits for a person",
  async play({ slack, model, show, replyTo, answerTo, waitFor }) {
    model.script = inTurns<ModelRequest>(
      callTool("read_file", { file_path: "runbooks/deploy.md" }),
      ({ toolResults }) => {
        const text = `Heads up! ${toolResults[0]?.text.match(/The next release.*/)}`;
        return callTool("slack_post_draft", { channel: "CGENERAL", text });
      },
      ({ toolResults }) => (toolResults[0]?.isError ? toolResults[0].text : "It is posted."),
    );
    const request = show(await slack.mention("Tell <#CGENERAL|general> when the next release is."));
    const card = show(await replyTo(request, "a card with the draft", hasButton("Approve")));
    check(slack.postsIn("CGENERAL").length === 0, "nothing is posted before the approval");
    narrate("Nothing has been posted yet.");

    show(await slack.say("send it", { thread: request }));
    show(await waitFor("the post", () => slack.postsIn("CGENERAL")[0]));
    const closing = await answerTo(request);
    await waitFor("the receipt", () => !hasButton("Approve")(card));
    narrate("The card has become the receipt:");
    show(card);
    show(closing);
    check(slack.postsIn("CGENERAL").length === 1, "the draft is posted once");
  },
};
