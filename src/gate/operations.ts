import type { z } from "zod";
import { editAction } from "../agent/edit-action.ts";
import { undoAction } from "../agent/run-action.ts";
import { type Access, type Actor, actorId, isAgent } from "../core/actor.ts";
import { SECOND_MS } from "../core/time.ts";
import type { TeamContext } from "../runtime/context.ts";
import { type Operation, operation } from "../runtime/operation.ts";
import { requireVisible, type Visibility } from "./access.ts";
import { decide, expireIfDue, withdraw } from "./decide.ts";
import { recordOutcome, recordSetback, requireReviewer } from "./outcome.ts";
import { planRecovery } from "./recover.ts";
import * as api from "./schemas.ts";
import { getAction, listActions } from "./store.ts";
import { spenderOf, submitOutside } from "./submit.ts";
import { route } from "./supervise.ts";
import { viewAction, viewActions } from "./view.ts";

/** An operation on one action, which the actor must be allowed to see. */
export function onAction<Schema extends z.ZodType<{ actionId: string }>, Output>(
  access: Access,
  input: Schema,
  run: (
    team: TeamContext,
    actor: Actor,
    input: z.output<Schema>,
    visibility: Visibility,
  ) => Output | Promise<Output>,
): Operation<Schema, Promise<Output>> {
  return operation(access, input, async (team, actor, given) =>
    run(team, actor, given, await requireVisible(team, actor, given.actionId)),
  );
}

/** An agent key sees only its own. */
export function callerFilter(actor: Actor): { caller?: string } {
  return isAgent(actor) ? { caller: actor.name } : {};
}

const PAGE_ROWS = { queue: 500, history: 50 };
/** A page stops short of its limit rather than grow past this. */
const PAGE_CHARACTERS = 4_000_000;

export const actionOperations = {
  submitAction: operation("agent", api.submitInput, async (team, actor, input) =>
    viewAction(team, await submitOutside(team, actor, input)),
  ),

  getAction: onAction(
    "agent",
    api.getActionInput,
    async (team, _actor, { actionId, timeoutSeconds }, visibility) => {
      await team.signals.until(
        actionId,
        () => getAction(team, actionId).state !== "pending",
        timeoutSeconds * SECOND_MS,
      );
      return viewAction(team, expireIfDue(team, actionId), visibility);
    },
  ),

  listActions: operation(
    "agent",
    api.listActionsInput,
    async (team, actor, { state, role, after, ...paging }) => {
      const limit =
        paging.limit ?? (state === "pending" || state === "released" ? PAGE_ROWS.queue : PAGE_ROWS.history);
      const filter = { ...callerFilter(actor), state, role };
      const page = [];
      let afterSeq = after === undefined ? 0 : getAction(team, after).seq;
      for (let size = 0; page.length < limit && size < PAGE_CHARACTERS; ) {
        const batch = listActions(team, { ...filter, afterSeq }, Math.min(50, limit - page.length));
        afterSeq = batch.at(-1)?.seq ?? afterSeq;
        if (batch.length === 0) break;
        page.push(...batch);
        size += JSON.stringify(batch).length;
      }
      const hasMore = listActions(team, { ...filter, afterSeq }, 1).length > 0;
      return {
        actions: await viewActions(team, actor, page),
        next: hasMore ? (page.at(-1)?.id ?? null) : null,
      };
    },
  ),

  decideAction: onAction("member", api.decisionInput, (team, actor, input, visibility) =>
    viewAction(team, decide(team, actor, input), visibility),
  ),

  editAction: onAction("member", api.editInput, async (team, actor, input, visibility) => {
    const { action, needsFreshLook } = await editAction(team, actor, input);
    return { ...viewAction(team, action, visibility), needsFreshLook };
  }),

  cancelAction: onAction("agent", api.actionIdInput, (team, actor, { actionId }, visibility) =>
    viewAction(team, withdraw(team, actor, actionId), visibility),
  ),

  recordOutcome: onAction("agent", api.outcomeInput, recordOutcome),

  markWrong: onAction("member", api.actionIdInput, (team, actor, { actionId }, visibility) => {
    if (actorId(actor) !== getAction(team, actionId).requesterId) requireReviewer(actor);
    return viewAction(team, recordSetback(team, actor, actionId, "markedWrongBy"), visibility);
  }),

  undoAction: onAction("member", api.actionIdInput, async (team, actor, { actionId }, visibility) => {
    if (actorId(actor) !== getAction(team, actionId).requesterId) requireReviewer(actor);
    return viewAction(team, await undoAction(team, actor, actionId), visibility);
  }),

  recoverAction: onAction("agent", api.recoverInput, (team, actor, { actionId, error }) =>
    planRecovery(team, { id: actorId(actor), spender: spenderOf(actor) }, actionId, error),
  ),

  route: operation("agent", api.routingInput, (team, actor, { description, candidates }) =>
    route(
      team,
      { spender: spenderOf(actor), purpose: "route", payer: actorId(actor) },
      description,
      candidates,
    ),
  ),
};
