import type { Feature } from "../feature.ts";
import { capabilities } from "./capabilities.ts";
import { scheduledRunEnded, scheduleWork, syncStandingJobs } from "./clock.ts";
import { checkScheduledRun, starterOf } from "./run.ts";

export const schedules = {
  capabilities,
  jobs: [scheduledRunEnded],
  work: scheduleWork,
  onSettings: syncStandingJobs,
  beforeTask: checkScheduledRun,
  starterOf,
} satisfies Feature;
