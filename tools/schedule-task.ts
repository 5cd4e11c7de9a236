import { z } from "zod";
import { defineTool } from "../src/agent/tool.ts";
import { Refusal } from "../src/core/refusal.ts";
import { timeZoneSchema } from "../src/core/settings.ts";
import { describeTime } from "../src/core/time.ts";
import { describeTiming, nextRuns, type Timing } from "../src/features/schedules/timing.ts";
import { sharedChannelNote } from "../src/slack/api/shared-channel-note.ts";

const inputSchema = z
  .object({
    text: z
      .string()
      .trim()
      .min(1)
      .describe("The request to run then, complete in itself. Its answer is posted."),
    cron: z.string().optional().describe("Five fields; weekday 1 is Monday"),
    at: z.string().optional().describe("For one run: a local ISO time, 2027-03-01T09:00"),
    timezone: timeZoneSchema.optional().describe("If not the team's"),
    channel: z.string().optional().describe("If not this one"),
  })
  .refine(({ cron, at }) => Boolean(cron) !== Boolean(at), "give either cron or at")
  .refine(
    ({ at }) => !at || /^\d{4}-\d\d-\d\dT\d\d:\d\d/.test(at),
    "at: expected a time such as 2027-03-01T09:00",
  );

function timingOf({ cron, at, timezone }: z.infer<typeof inputSchema>, teamZone: string): Timing {
  return { cron: cron || null, at: at || null, timezone: timezone ?? teamZone };
}

export default defineTool({
  name: "schedule_task",
  description: "Run a request later, once or on a schedule.",
  scope: "live",
  irreversibility: "external",
  isSafeToResume: true,
  asksBeforeEffects: true,
  inputSchema,
  async preview(input, { slack, now, timezone }) {
    const timing = timingOf(input, timezone);
    const runs = nextRuns(timing, now.getTime(), 3);
    if (runs.length === 0) throw new Refusal("invalid_input", "That time has passed, so it would never run.");
    const reference = input.channel ?? slack.defaultChannel;
    if (!reference) throw new Refusal("invalid_input", "Name the channel that should get the result.");
    const { id, label, isShared } = await slack.findDestination(reference);
    return {
      summary: `Schedule: ${describeTiming(timing)}, posted to ${label}`,
      binding: JSON.stringify({ channel: id, timezone: timing.timezone }),
      notes: [
        ...runs.map((run, index) => `Run ${index + 1}: ${describeTime(run, timing.timezone)}`),
        ...(isShared ? [sharedChannelNote(label)] : []),
      ],
    };
  },
  run(input, { schedules, binding }) {
    const shown: { channel: string; timezone: string } = JSON.parse(binding ?? "");
    const { number } = schedules.add({
      ...timingOf(input, shown.timezone),
      text: input.text,
      channel: shown.channel,
    });
    return `Saved as schedule ${number}. To remove it, say: unschedule ${number}`;
  },
});
