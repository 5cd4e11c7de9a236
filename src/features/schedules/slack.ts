import type { Actor } from "../../core/actor.ts";
import { oneLine } from "../../core/text.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { perform, requireAccess } from "../../runtime/operation.ts";
import { showingOfChannel } from "../../slack/api/audience.ts";
import { audienceHere, command, parseNumbered, type Speaker } from "../../slack/bot/command.ts";
import type { HomeSection } from "../../slack/bot/home.ts";
import { bullets } from "../../slack/bot/reports.ts";
import { type ScheduleView, scheduleOperations, viewSchedule, visibleSchedules } from "./operations.ts";

const HINT = "Try: every weekday at 9, post what is overdue.";

function describeSchedule({ number, when, text, nextRunAt, isHeld }: ScheduleView): string {
  const held = isHeld ? ", held while its channel is shared" : "";
  return `Schedule ${number}: ${when}${nextRunAt ? held : ", paused"}: ${oneLine(text, 200)}`;
}

async function listSchedules(speaker: Speaker): Promise<string> {
  const { team, actor } = speaker;
  const audience = audienceHere(speaker);
  requireAccess(actor, scheduleOperations.listSchedules);
  const schedules = (await visibleSchedules(team, actor, audience)).map(viewSchedule);
  const lines = await Promise.all(
    schedules.map(async (schedule) => {
      const isHidden = audience.room && (await showingOfChannel(team, audience, schedule.channel)) !== "room";
      return describeSchedule(isHidden ? { ...schedule, text: "(in a private conversation)" } : schedule);
    }),
  );
  return bullets(lines, `There are no schedules. ${HINT}`, Infinity);
}

export const commands = {
  schedules: { isForMembers: true, run: listSchedules },
  unschedule: command({
    parse: parseNumbered("unschedule"),
    run: ({ team, actor }, input) =>
      `Removed schedule ${perform(team, actor, scheduleOperations.unschedule, input).number}.`,
  }),
};

export async function homeSection(team: TeamContext, actor: Actor): Promise<HomeSection> {
  const { schedules } = await perform(team, actor, scheduleOperations.listSchedules, {});
  return { title: "Schedules", lines: schedules.map(describeSchedule), whenEmpty: `None. ${HINT}` };
}
