import { type Actor, actorId, isAdmin } from "../core/actor.ts";
import { Refusal } from "../core/refusal.ts";
import { maskSecrets } from "../core/secrets.ts";
import { isOpenTask } from "../core/states.ts";
import { SECOND_MS } from "../core/time.ts";
import { displayName } from "../gate/decide.ts";
import { actionsOfTask } from "../gate/store.ts";
import { spendOfTask, untilTaskSettles } from "../model/spend.ts";
import { totalUsd } from "../model/spend-view.ts";
import type { TeamContext } from "../runtime/context.ts";
import { operation } from "../runtime/operation.ts";
import type { Task } from "../runtime/tables/tasks.ts";
import { createTask, findTaskByRequest, getTask } from "../runtime/tasks.ts";
import { canSeeChannel } from "../slack/api/audience.ts";
import { createTaskInput, getTaskInput, type TaskView, taskIdInput } from "./schemas.ts";
import { endTask } from "./task-state.ts";

function viewTask(team: TeamContext, task: Task): TaskView {
  const { id, state, waitingFor, reply, createdAt } = task;
  const cost = spendOfTask(team, task);
  const pending =
    state === "waiting" ? actionsOfTask(team, id).filter((action) => action.state === "pending") : [];
  return {
    id,
    state,
    waitingFor,
    pendingActionIds: pending.map((action) => action.id),
    reply,
    costUsd: totalUsd(cost),
    cost,
    createdAt: new Date(createdAt).toISOString(),
  };
}

/** People see their own tasks. Admins also see those from conversations that they can read. */
export async function canSeeTask(team: TeamContext, actor: Actor, task: Task): Promise<boolean> {
  return (
    task.requesterId === actorId(actor) || (isAdmin(actor) && canSeeChannel(team, actor, task.replyChannel))
  );
}

export function stopTask(team: TeamContext, actor: Actor, id: string): void {
  const by = actorId(actor);
  if (!endTask(team, id, "cancelled", `Stopped by ${displayName(team, by)}.`, by)) {
    throw new Refusal("conflict", `Task ${id} has already ended: it is ${getTask(team, id).state}.`);
  }
}

export const taskOperations = {
  createTask: operation("member", createTaskInput, (team, actor, { text, idempotencyKey }) => {
    const requesterId = actorId(actor);
    const requestKey = idempotencyKey === undefined ? null : `${requesterId}/${idempotencyKey}`;
    const first = requestKey ? findTaskByRequest(team, requestKey) : undefined;
    if (first && first.text !== maskSecrets(text, team.secrets)) {
      throw new Refusal("conflict", `That idempotencyKey belongs to a different task, ${first.id}.`);
    }
    return viewTask(
      team,
      first ?? createTask(team, { text, requestKey, requesterId, requesterName: actor.name }),
    );
  }),

  /** With a timeout, it answers as soon as the task ends or begins to wait. */
  getTask: operation("member", getTaskInput, async (team, actor, { id, timeoutSeconds }) => {
    const before = getTask(team, id);
    if (!(await canSeeTask(team, actor, before))) throw new Refusal("not_found", `There is no task ${id}.`);
    let hasMoved = before.state !== "waiting";
    const isNews = (): boolean => {
      const { state } = getTask(team, id);
      hasMoved ||= state !== "waiting";
      return !isOpenTask(state) || (hasMoved && state === "waiting");
    };
    await team.signals.until(id, isNews, timeoutSeconds * SECOND_MS);
    if (!isOpenTask(getTask(team, id).state)) await untilTaskSettles(team, id);
    return viewTask(team, getTask(team, id));
  }),

  cancelTask: operation("member", taskIdInput, (team, actor, { id }) => {
    if (getTask(team, id).requesterId !== actorId(actor) && !isAdmin(actor)) {
      throw new Refusal("forbidden", "Only whoever asked for a task, or an admin, can cancel it from here.");
    }
    stopTask(team, actor, id);
    return viewTask(team, getTask(team, id));
  }),
};
