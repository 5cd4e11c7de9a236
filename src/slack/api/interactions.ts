import { z } from "zod";
import type { Field } from "../../core/fields.ts";
import type { Place } from "../../runtime/outbox.ts";
import { decodeText } from "./text.ts";

export type Interaction =
  | { type: "click"; userId: string; buttonId: string; value: string; triggerId: string; place: Place | null }
  | { type: "submit"; userId: string; formId: string; value: string; fields: Field[] }
  | { type: "slash"; userId: string; channel: string; text: string; triggerId: string };

/** The body of Oski's HTTP answer, if Slack should show something. */
export type InteractionReply = Record<string, unknown> | null;

export interface Addressed {
  slackTeamId: string | undefined;
  interaction: Interaction;
}

const common = z.object({
  user: z.object({ id: z.string(), team_id: z.string().nullish() }),
  team: z.object({ id: z.string() }).nullish(),
});

const payloadSchema = z.discriminatedUnion("type", [
  common.extend({
    type: z.literal("block_actions"),
    trigger_id: z.string().default(""),
    actions: z.tuple([z.object({ action_id: z.string(), value: z.string().default("") })], z.unknown()),
    channel: z.object({ id: z.string() }).nullish(),
    message: z.object({ thread_ts: z.string().nullish() }).nullish(),
  }),
  common.extend({
    type: z.literal("view_submission"),
    view: z.object({
      callback_id: z.string(),
      private_metadata: z.string().default(""),
      app_installed_team_id: z.string().nullish(),
      state: z.object({
        values: z.record(z.string(), z.record(z.string(), z.object({ value: z.string().nullish() }))),
      }),
    }),
  }),
]);

/** Undefined for an interaction that Oski has no use for. */
export function readInteraction(json: unknown): Addressed | undefined {
  const payload = payloadSchema.safeParse(json).data;
  if (!payload) return undefined;
  const userId = payload.user.id;
  const slackTeamId = payload.team?.id ?? payload.user.team_id ?? undefined;
  if (payload.type === "block_actions") {
    const [{ action_id: buttonId, value }] = payload.actions;
    const place = payload.channel
      ? { channel: payload.channel.id, threadTs: payload.message?.thread_ts }
      : null;
    return {
      slackTeamId,
      interaction: { type: "click", userId, buttonId, value, triggerId: payload.trigger_id, place },
    };
  }
  const { view } = payload;
  const fields = Object.entries(view.state.values).map(([name, inputs]) => ({
    name,
    text: Object.values(inputs)[0]?.value ?? "",
  }));
  return {
    slackTeamId: view.app_installed_team_id ?? slackTeamId,
    interaction: { type: "submit", userId, formId: view.callback_id, value: view.private_metadata, fields },
  };
}

const slashSchema = z.object({
  team_id: z.string(),
  user_id: z.string(),
  channel_id: z.string(),
  text: z.string().default(""),
  trigger_id: z.string(),
});

export function readSlashCommand(form: Record<string, string>): Addressed | undefined {
  const slash = slashSchema.safeParse(form).data;
  if (!slash) return undefined;
  const { user_id: userId, channel_id: channel, trigger_id: triggerId } = slash;
  return {
    slackTeamId: slash.team_id,
    interaction: { type: "slash", userId, channel, triggerId, text: decodeText(slash.text).trim() },
  };
}
