import { stopTask } from "../../agent/operations.ts";
import { summarizeTools } from "../../agent/tool-list.ts";
import { Refusal } from "../../core/refusal.ts";
import { isOpenTask } from "../../core/states.ts";
import { offerRule } from "../../features/rules/offer.ts";
import { checkRule } from "../../features/rules/store.ts";
import { summarize } from "../../features/settings/operations.ts";
import { offerLoginLink } from "../../features/sign-in/link.ts";
import { callersOf } from "../../gate/trust/operations.ts";
import { LEVELS, normalizeCategory } from "../../gate/verdict.ts";
import { perform, requireAccess } from "../../runtime/operation.ts";
import { getTask, openTasks, tasksInThread } from "../../runtime/tasks.ts";
import { operations } from "../../team/operations.ts";
import { showingOfChannel } from "../api/audience.ts";
import { isPrivateChannel } from "../api/channels.ts";
import type { Command } from "./parse-command.ts";
import { listPending, readWaitingHere } from "./pending.ts";
import * as reports from "./reports.ts";
import { inOrderSaid } from "./said-order.ts";
import { audienceHere, type CommandReply, type Speaker, shownHere } from "./speaker.ts";
import { decideByWord } from "./typed-decision.ts";

/** "Reject their offer politely" and "grant the new hire access" begin like commands, and are requests. */
export function isMeantAsCommand(speaker: Speaker, command: Command): boolean {
  switch (command.name) {
    case "approve":
    case "reject":
      if (command.actionId || shownHere(speaker).length > 0) return true;
      return !speaker.place.threadTs && !(command.name === "reject" && command.reason);
    case "grant":
    case "revoke":
    case "floor":
      return (
        !command.category.includes(" ") ||
        callersOf(speaker.team, normalizeCategory(command.category)).length > 0
      );
    default:
      return true;
  }
}

/** In a thread, its tasks. Elsewhere the speaker's own, or else the one that is running for this channel. */
function tasksToStop({ team, actor, place }: Speaker): string[] {
  if (place.threadTs) {
    const inThread = tasksInThread(team, place.channel, place.threadTs).filter((task) =>
      isOpenTask(task.state),
    );
    if (inThread.length > 0) return inThread.map((task) => task.id);
    const waiting = shownHere({ team, actor, place }).filter((action) => action.state === "pending");
    return [...new Set(waiting.flatMap((action) => action.taskId ?? []))];
  }
  const open = openTasks(team);
  const own = open.filter((task) => task.requesterId === actor.id);
  const running = open.find((task) => task.state === "running");
  const choice =
    own.find((task) => task === running) ??
    own.at(-1) ??
    (running?.replyChannel === place.channel ? running : undefined);
  return choice ? [choice.id] : [];
}

function stop(speaker: Speaker, taskIds: string[]): CommandReply {
  const { team, actor, place } = speaker;
  const tasks = taskIds.map((id) => getTask(team, id));
  for (const task of tasks) {
    const isTheirs = task.requesterId === actor.id || (task.replyChannel === place.channel && !actor.isGuest);
    if (isTheirs) stopTask(team, actor, task.id);
    else perform(team, actor, operations.cancelTask, { id: task.id });
  }
  if (tasks.length === 0) return { text: "There is nothing to stop here." };
  const saysSoItself = tasks.every(
    (task) => task.replyChannel === place.channel && task.replyThreadTs === place.threadTs,
  );
  return saysSoItself ? null : { text: `Stopped ${taskIds.map((id) => `\`${id}\``).join(", ")}.` };
}

async function listSchedules(speaker: Speaker): Promise<string> {
  const { team, actor } = speaker;
  const audience = audienceHere(speaker);
  const { schedules } = await perform(team, actor, operations.listSchedules, {});
  const lines = await Promise.all(
    schedules.map(async (schedule) => {
      const isHidden = audience.room && (await showingOfChannel(team, audience, schedule.channel)) !== "room";
      return reports.describeSchedule(
        isHidden ? { ...schedule, text: "(in a private conversation)" } : schedule,
      );
    }),
  );
  return reports.bullets(
    lines,
    "There are no schedules. Try: every weekday at 9, post what is overdue.",
    Infinity,
  );
}

/** A slash command, which has no timestamp, is as private as a direct message. */
async function learn({ team, actor, place, ts }: Speaker, rule: string): Promise<CommandReply> {
  requireAccess(actor, operations.learnRule);
  const isSaidInPrivate = ts === undefined || (await isPrivateChannel(team, place.channel));
  if (isSaidInPrivate && !checkRule(team, rule)) return offerRule(team, { authorId: actor.id, rule });
  return { text: reports.describeLesson(perform(team, actor, operations.learnRule, { rule })) };
}

async function report(
  speaker: Speaker,
  command: Exclude<Command, { name: "approve" | "reject" | "cancel" | "learn" }>,
): Promise<string> {
  const { team, actor } = speaker;
  switch (command.name) {
    case "status":
      return reports.describeStatus(
        summarize(team, actor),
        await readWaitingHere(speaker),
        openTasks(team).find((task) => task.state === "running")?.id,
      );
    case "cost":
      return reports.describeCost(summarize(team, actor).budget);
    case "tools":
      requireAccess(actor, operations.listTools);
      return reports.bullets(summarizeTools(team), "I have no tools.");
    case "trust":
      return reports.bullets(
        summarize(team, actor).trust.map(reports.describeTrust),
        "No action has passed the gate yet.",
      );
    case "rules":
      return reports.bullets(
        perform(team, actor, operations.listRules, {}).rules.map(reports.describeRule),
        "I have learned no rules yet. Teach me with `learn: RULE`.",
        Infinity,
      );
    case "forget":
      return `Forgotten. ${reports.describeRule(perform(team, actor, operations.forgetRule, { number: command.number }))}`;
    case "pending":
      return listPending(speaker);
    case "schedules":
      return listSchedules(speaker);
    case "unschedule":
      return `Removed schedule ${perform(team, actor, operations.unschedule, { number: command.number }).number}.`;
    case "grant":
    case "revoke": {
      const { name, category, caller } = command;
      const trust = inOrderSaid(speaker, name, () =>
        perform(team, actor, operations[name], { category, caller }),
      );
      return `${trust.granted ? "Granted" : "Revoked"}. ${reports.describeTrust(trust)}`;
    }
    case "floor": {
      const level = LEVELS.find((known) => known === command.level);
      if (!level)
        throw new Refusal("invalid_input", `"${command.level}" is not a level. Use ${LEVELS.join(", ")}.`);
      return `Floor set. ${reports.describeTrust(perform(team, actor, operations.setFloor, { category: command.category, caller: command.caller, level }))}`;
    }
    case "pause":
      inOrderSaid(speaker, "pause", () => perform(team, actor, operations.pause, {}));
      return "Paused. Every action now waits for a person, until an admin says `resume`. What a person approved goes on, schedules included.";
    case "resume":
      inOrderSaid(speaker, "resume", () => perform(team, actor, operations.resume, {}));
      return "Resumed. Trusted and granted categories run unattended again.";
    default:
      return reports.HELP;
  }
}

/** Answers without the model. A refusal is an answer too. */
export async function runCommand(speaker: Speaker, command: Command): Promise<CommandReply> {
  try {
    switch (command.name) {
      case "approve":
      case "reject":
        return await decideByWord(speaker, command);
      case "stop":
        return stop(speaker, tasksToStop(speaker));
      case "cancel":
        return stop(speaker, [command.taskId]);
      case "learn":
        return await learn(speaker, command.rule);
      case "login":
        return { text: await offerLoginLink(speaker.team, speaker.actor, "/"), isPrivate: true };
      default:
        return { text: await report(speaker, command) };
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const isDecision = command.name === "approve" || command.name === "reject";
    return { text: error.message, isPrivate: isDecision && error.code === "forbidden" };
  }
}
