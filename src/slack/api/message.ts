import { z } from "zod";
import type { Attachment } from "../../runtime/tables/tasks.ts";
import { decodeText } from "./text.ts";

/** A message, as events and history both give it. */
export const messageSchema = z.object({
  ts: z.string().regex(/^\d+\.\d+$/),
  thread_ts: z.string().nullish(),
  subtype: z.string().nullish(),
  user: z.string().nullish(),
  bot_id: z.string().nullish(),
  username: z.string().nullish(),
  bot_profile: z.object({ name: z.string().nullish() }).nullish(),
  text: z.string().nullish(),
  edited: z.unknown().optional(),
  blocks: z.unknown().optional(),
  attachments: z.unknown().optional(),
  files: z.array(z.object({ id: z.string(), name: z.string().nullish() })).nullish(),
  metadata: z
    .object({ event_type: z.string().nullish(), event_payload: z.record(z.string(), z.unknown()).nullish() })
    .nullish(),
});

export type SlackMessage = z.infer<typeof messageSchema>;

export function messagesIn(page: { messages?: unknown[] }): SlackMessage[] {
  return (page.messages ?? []).flatMap((message) => messageSchema.safeParse(message).data ?? []);
}

export const TAG_EVENT = "oski_post";

/** What Oski marked one of its own posts with. */
export function tagOf(message: SlackMessage): string | undefined {
  const tag = message.metadata?.event_type === TAG_EVENT ? message.metadata.event_payload?.tag : undefined;
  return typeof tag === "string" ? tag : undefined;
}

export function isFromBot(message: SlackMessage): boolean {
  return Boolean(message.bot_id) || message.subtype === "bot_message";
}

/** A user id, or an app's name. */
export function authorOf(message: SlackMessage): string {
  if (!isFromBot(message) && message.user) return message.user;
  return `app ${message.bot_profile?.name ?? message.username ?? message.bot_id ?? ""}`.trim();
}

export function attachmentsOf(message: SlackMessage): Attachment[] {
  return (message.files ?? []).map(({ id, name }) => ({ id, name: name ?? id }));
}

const TEXT_KEYS = ["author_name", "pretext", "title", "text", "value", "alt_text", "footer"];
const INLINE = ["rich_text_section", "rich_text_preformatted", "rich_text_quote"];

/** Every piece of text in blocks or attachments, whatever their shape. Buttons and menus say nothing. */
function collectText(node: unknown): string[] {
  if (Array.isArray(node)) return node.flatMap(collectText);
  if (typeof node !== "object" || node === null) return [];
  const fields = new Map<string, unknown>(Object.entries(node));
  const type = String(fields.get("type"));
  if (type === "actions" || type === "button") return [];
  if (type === "user") return [`<@${fields.get("user_id")}>`];
  if (type === "channel") return [`<#${fields.get("channel_id")}>`];
  if (type === "link") return [String(fields.get("text") ?? fields.get("url"))];
  if (INLINE.includes(type)) return [collectText(fields.get("elements")).join("")];
  const found = [...fields].flatMap(([key, value]) =>
    typeof value === "string" && TEXT_KEYS.includes(key) ? [value] : collectText(value),
  );
  return found.length === 0 && fields.has("fallback") ? [String(fields.get("fallback"))] : found;
}

/** What a message quotes or carries beside its own text: a forwarded message, an alert's fields. */
export function carriedTextOf(message: SlackMessage): string {
  return decodeText(collectText(message.attachments).join("\n"));
}

/** All that a message says. A person's blocks repeat their text; an app's often hold all of it. */
export function fullTextOf(message: SlackMessage): string {
  const text = decodeText(message.text ?? "");
  const inBlocks = isFromBot(message) || !text ? decodeText(collectText(message.blocks).join("\n")) : "";
  const isFallback = inBlocks.includes(text.replace(/…$/, ""));
  return [isFallback ? "" : text, inBlocks, carriedTextOf(message)].filter(Boolean).join("\n");
}
