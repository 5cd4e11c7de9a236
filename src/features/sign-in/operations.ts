import { z } from "zod";
import { Refusal } from "../../core/refusal.ts";
import { claimOnce } from "../../runtime/meta.ts";
import { operation } from "../../runtime/operation.ts";
import { addSignIn, hasSignedOutSince } from "./store.ts";

const NEW_LINK = "Say “login” to Oski in Slack for a new one.";

export const signInOperations = {
  /** The link's nonce becomes the sign-in's id. */
  claimLoginLink: operation(
    "member",
    z.strictObject({ nonce: z.string(), madeAt: z.number() }),
    (team, actor, { nonce, madeAt }) => {
      if (hasSignedOutSince(team, actor.id, madeAt))
        throw new Refusal("unauthorized", `This link ended when you were signed out. ${NEW_LINK}`);
      if (!claimOnce(team, `login:${nonce}`))
        throw new Refusal("unauthorized", `This link has been used. ${NEW_LINK}`);
      addSignIn(team, nonce);
    },
  ),

  signInOperator: operation("admin", z.strictObject({ id: z.string() }), (team, _actor, { id }) =>
    addSignIn(team, id),
  ),
};
