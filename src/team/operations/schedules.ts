import { canSeeChannel } from "../../actions/access.ts";
import { actorId, isAdmin } from "../../core/actor.ts";
import { noInput, numberInput } from "../../core/api/team.ts";
import { Refusal } from "../../core/refusal.ts";
import { findSchedule, listSchedules } from "../../db/schedules.ts";
import { cancelSchedule, SETTING_ORIGIN, viewSchedule } from "../schedules.ts";
import { operation } from "./operation.ts";

export const scheduleOperations = {
  listSchedules: operation("member", noInput, async (team, actor) => {
    const all = listSchedules(team);
    const isVisible = await Promise.all(
      all.map(({ ownerId, channel }) => ownerId === actorId(actor) || canSeeChannel(team, actor, channel)),
    );
    return { schedules: all.filter((_, index) => isVisible[index]).map(viewSchedule) };
  }),

  unschedule: operation("member", numberInput, (team, actor, { number }) => {
    const schedule = findSchedule(team, number);
    if (!schedule) throw new Refusal("not_found", `There is no schedule ${number}.`);
    if (schedule.origin.startsWith(SETTING_ORIGIN) && schedule.nextAt !== null) {
      throw new Refusal(
        "conflict",
        `Schedule ${number} comes from the setting ${schedule.origin.split(":")[1]}.`,
      );
    }
    if (schedule.ownerId !== actorId(actor) && !isAdmin(actor)) {
      throw new Refusal("forbidden", "Only a schedule's owner or an admin can remove it.");
    }
    cancelSchedule(team, actorId(actor), schedule);
    return { number };
  }),
};
