import { OskiClient } from "../../../client/client.ts";
import { NotReleasedError } from "../../../client/errors.ts";
import { verdict, visibleText } from "../../stand-ins/index.ts";
import { check, hasButton, type Scene } from "../stage.ts";
import { narrate } from "../transcript.ts";

const SQL = "DROP TABLE orders_2019";

export const irreversible: Scene = {
  title: "An irreversible action always goes to an admin",
  async play({ slack, supervisor, oski, show, click, waitFor }) {
    const usual = supervisor.oneShot;
    supervisor.oneShot = () =>
      verdict({ score: 0.99, why: "The table is unused and backed up.", role: "code" });
    const { key } = await oski.team.createKey("cleanup-agent");
    const agent = new OskiClient({ url: oski.url, key, agentId: "cleanup-agent" });

    narrate(`Another agent, with a key of its own, wraps its work in guard(): ${SQL}`);
    let hasRun = false;
    const ending = agent
      .guard({ category: "drop-table", action: SQL, irreversibility: "irreversible" }, () => {
        hasRun = true;
      })
      .catch((error: unknown) => error);
    const card = await waitFor("the agent's card", () =>
      slack.postsIn("COPS").find((post) => hasButton("Approve")(post) && visibleText(post).includes(SQL)),
    );
    show(card);
    const [action] = await agent.listActions({ state: "pending" });
    check(action?.verdict === "escalate" && action.score === 0.99, "it escalates at a score of 0.99");
    narrate("The supervisor said auto, and was 99% sure. The verdict is escalate all the same.");

    await click(card, "Reject", "UADMIN");
    await waitFor("the form that asks why", () => slack.modals.get("UADMIN"));
    await slack.submitModal({ reason: "The auditors need it until June." }, "UADMIN");
    const error = await ending;
    check(error instanceof NotReleasedError && !hasRun, "guard throws without running its function");
    await waitFor("the card to show the decision", () => !hasButton("Approve")(card));
    show(card);
    narrate(`The agent's function never ran. It got a ${error.name}: ${error.message}`);
    supervisor.oneShot = usual;
  },
};
