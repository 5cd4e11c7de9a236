import { viewAction } from "../../actions/view.ts";
import { readWaiting } from "../../actions/waiting.ts";
import { jobKind } from "../../db/jobs.ts";
import { slackOf } from "../../slack/client.ts";
import { LISTED, renderClosedHome, renderHome } from "../../slack/home.ts";
import { FRESH_TO_DECIDE_MS, lookUpPerson, MEMBERS_ONLY, toActor } from "../../slack/people.ts";
import { handler } from "../job-runner.ts";
import { perform } from "../operations/operation.ts";
import { scheduleOperations } from "../operations/schedules.ts";
import { summarize } from "../operations/team.ts";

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
