import { scheduleOperations } from "../../features/schedules/operations.ts";
import { summarize } from "../../features/settings/operations.ts";
import { viewAction } from "../../gate/view.ts";
import { readWaiting } from "../../gate/waiting.ts";
import { handler, jobKind } from "../../runtime/jobs.ts";
import { perform } from "../../runtime/operation.ts";
import { slackOf } from "../api/client.ts";
import { FRESH_TO_DECIDE_MS, lookUpPerson, MEMBERS_ONLY, toActor } from "../api/people.ts";
import { LISTED, renderClosedHome, renderHome } from "./home-view.ts";

export const showHomeJob = jobKind<{ userId: string }>("show_home");

export const showHome = handler(showHomeJob, async (team, { userId }) => {
  const actor = toActor(team, await lookUpPerson(team, userId, FRESH_TO_DECIDE_MS));
  let view = renderClosedHome(MEMBERS_ONLY);
  if (actor && !actor.isGuest) {
    const [waiting, { schedules }] = await Promise.all([
      readWaiting(team, actor, { limit: LISTED }),
      perform(team, actor, scheduleOperations.listSchedules, {}),
    ]);
    view = renderHome(
      summarize(team, actor),
      { ...waiting, actions: waiting.actions.map((action) => viewAction(team, action, "action")) },
      schedules,
    );
  }
  await slackOf(team).views.publish({ user_id: userId, view });
});
