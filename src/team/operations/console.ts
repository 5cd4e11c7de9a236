import { z } from "zod";
import { Refusal } from "../../core/refusal.ts";
import { claimOnce } from "../../db/meta.ts";
import { addSignIn, hasSignedOutSince } from "../../db/sign-ins.ts";
import { approvalOperations } from "./console-actions.ts";
import { auditOperations } from "./console-audit.ts";
import { changeOperations } from "./console-changes.ts";
import { taskPageOperations } from "./console-tasks.ts";
import { teamPageOperations } from "./console-team.ts";
import { operation } from "./operation.ts";

const NEW_LINK = "Say “login” to Oski in Slack for a new one.";

export const consoleOperations = {
  ...approvalOperations,
  ...auditOperations,
  ...changeOperations,
  ...taskPageOperations,
  ...teamPageOperations,

  /** The link's nonce becomes the sign-in's id. */
  claimLoginLink: operation(
    "member",
    z.strictObject({ nonce: z.string(), madeAt: z.number() }),
    (team, actor, { nonce, madeAt }) => {
      if (hasSignedOutSince(team, actor.id, madeAt))
        throw new Refusal("unauthorized", `This link ended when you signed out. ${NEW_LINK}`);
      if (!claimOnce(team, `login:${nonce}`))
        throw new Refusal("unauthorized", `This link has been used. ${NEW_LINK}`);
      addSignIn(team, nonce);
    },
  ),

  signInOperator: operation("admin", z.strictObject({ id: z.string() }), (team, _actor, { id }) =>
    addSignIn(team, id),
  ),
};
