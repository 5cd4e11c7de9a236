import { z } from "zod";

export const scheduleView = z.object({
  number: z.number(),
  text: z.string(),
  when: z.string(),
  channel: z.string().nullable(),
  owner: z.string().nullable(),
  nextRunAt: z.iso.datetime().nullable().describe("Null while it is paused"),
  failures: z.number(),
  isHeld: z
    .boolean()
    .describe("Its runs are skipped, since its channel has become shared with another organisation"),
});

export type ScheduleView = z.output<typeof scheduleView>;
