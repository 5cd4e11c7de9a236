import type { Actor, Principal } from "../core/actor.ts";
import { decisionInput } from "../gate/schemas.ts";
import type { TeamContext } from "../runtime/context.ts";
import { FRESH_TO_ASK_MS, requireActor } from "../slack/api/people.ts";
import { requireActorSayingNo } from "../slack/api/saying-no.ts";
import type { OperationName } from "./protocol.ts";

const STOPS: OperationName[] = ["pause", "revoke", "cancelTask", "cancelAction", "markWrong"];
/** The pages that hold the buttons for those. */
const PAGES_TO_STOP_FROM: OperationName[] = ["trustPage", "approvalPage"];

/** A person's rights are asked of Slack for each operation. Only a no goes on without its answer. */
export async function actorFor(
  team: TeamContext,
  principal: Principal,
  name: OperationName,
  input: unknown,
): Promise<Actor> {
  if (principal.kind === "key") return principal;
  const isRejection = name === "decideAction" && decisionInput.safeParse(input).data?.decision === "reject";
  if (isRejection || STOPS.includes(name)) return requireActorSayingNo(team, principal.id);
  return PAGES_TO_STOP_FROM.includes(name)
    ? requireActorSayingNo(team, principal.id, { maxAgeMs: FRESH_TO_ASK_MS })
    : requireActor(team, principal.id);
}
