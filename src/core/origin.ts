import { isPersonId } from "./actor.ts";

/** What started a task: a person in Slack or the console, a key, or a schedule that fell due. */
export type Origin = "person" | "api" | "schedule";

/** A scheduled run's requester is the schedule's owner, so the requester alone does not say. */
export function originOf(request: { requesterId: string; scheduleId?: number | null }): Origin {
  if (request.scheduleId != null) return "schedule";
  return isPersonId(request.requesterId) ? "person" : "api";
}
