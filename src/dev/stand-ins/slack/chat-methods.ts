import type { Arguments, Methods } from "./arguments.ts";
import { check, MAX_MARKDOWN_CHARACTERS, messageBlocks, refuse } from "./blocks.ts";
import type { Shown } from "./reading.ts";
import { BOT_ID, BOT_USER, type Channel, type Message, type SlackTeam } from "./workspace.ts";

const MAX_POST_CHARACTERS = 40_000;
const MAX_UPDATE_BYTES = 4000;
const STATUSES = new Set(["processing", "active", "suspended", "closed"]);
export const FROM_BOT = { user: BOT_USER, botId: BOT_ID };

export function readContent(args: Arguments): Shown {
  const { text, markdown_text: markdown, attachments } = args;
  if (markdown !== undefined && (text !== undefined || args.blocks)) refuse("markdown_text_conflict");
  if (markdown && markdown.length > MAX_MARKDOWN_CHARACTERS) refuse("msg_too_long");
  const blocks = args.blocks ? check(messageBlocks, args.blocks, "invalid_blocks") : undefined;
  if (!text && !markdown && !blocks?.length && !attachments?.length) refuse("no_text");
  // Slack cuts a long text without a word.
  return {
    text: text?.slice(0, MAX_POST_CHARACTERS),
    markdown,
    blocks,
    attachments,
    linksNames: args.link_names,
  };
}

/** A post may name its channel by id, by name, or by the user of a direct conversation. */
function findTarget(workspace: SlackTeam, target = ""): Channel {
  let id: string | undefined = workspace.users.has(target) ? workspace.dmOf(target) : target;
  if (!workspace.channels.has(id)) {
    id = workspace.channels.values().find(({ name }) => name === target.replace(/^#/, ""))?.id;
  }
  const channel = workspace.findJoinedChannel(id);
  return channel.isArchived ? refuse("is_archived") : channel;
}

function findMessage(workspace: SlackTeam, channel?: string, ts?: string): Message {
  return workspace.message({ channel: workspace.findChannel(channel).id, ts }) ?? refuse("message_not_found");
}

function findOpenStream(workspace: SlackTeam, { channel, ts }: Arguments): Message {
  const message = findMessage(workspace, channel, ts);
  if (message.stream?.state === "stopped_by_user") refuse("stopped_by_user");
  return message.stream?.state === "open" ? message : refuse("message_not_in_streaming_state");
}

/** The streamed part of a message after one more call. Changes nothing, so a refused call leaves no trace. */
function extendStream(
  message: Partial<Message>,
  args: Arguments,
): Required<Pick<Message, "markdown" | "stream">> {
  const { markdown_text: text, chunks = [] } = args;
  if (text && chunks.length > 0) refuse("cannot_provide_both_markdown_text_and_chunks");
  const before = message.stream?.mode;
  const mode = chunks.length > 0 ? "chunks" : text ? "text" : before;
  if (before && mode !== before) refuse("streaming_mode_mismatch");
  const markdown = (message.markdown ?? "") + (text ?? chunks.map((chunk) => chunk.text ?? "").join(""));
  if (markdown.length > MAX_MARKDOWN_CHARACTERS) refuse("msg_too_long");
  return {
    markdown,
    stream: { state: "open", mode, chunks: [...(message.stream?.chunks ?? []), ...chunks] },
  };
}

function setStatus(workspace: SlackTeam, channel: string, threadTs = "", status = ""): void {
  if (!STATUSES.has(status)) refuse("invalid_arguments");
  workspace.statuses.set(`${channel}:${threadTs}`, status);
}

function receipt(workspace: SlackTeam, message: Message): object {
  return { channel: message.channel, ts: message.ts, message: workspace.toWire(message) };
}

export const CHAT_METHODS: Methods = {
  "chat.postMessage"(workspace, args) {
    const channel = findTarget(workspace, args.channel).id;
    const { thread_ts: threadTs, metadata } = args;
    const message = workspace.store({ ...FROM_BOT, ...readContent(args), channel, threadTs, metadata });
    if (workspace.features.echo)
      for (const event of workspace.eventsFor(message)) void workspace.app.deliver(event);
    return receipt(workspace, message);
  },

  "chat.postEphemeral"(workspace, args) {
    const { id: channel, members } = findTarget(workspace, args.channel);
    if (!members.has(args.user ?? "")) refuse("user_not_in_channel");
    const fields = { channel, threadTs: args.thread_ts, onlyFor: args.user };
    return { message_ts: workspace.store({ ...FROM_BOT, ...readContent(args), ...fields }).ts };
  },

  "chat.update"(workspace, args) {
    const message = findMessage(workspace, args.channel, args.ts);
    if (message.user !== BOT_USER) refuse("cant_update_message");
    if (message.stream?.state === "open") refuse("streaming_state_conflict");
    if (args.text && Buffer.byteLength(args.text) > MAX_UPDATE_BYTES) refuse("msg_too_long");
    Object.assign(message, readContent(args), { metadata: args.metadata ?? message.metadata });
    return receipt(workspace, message);
  },

  "chat.delete"(workspace, { channel, ts }) {
    const message = findMessage(workspace, channel, ts);
    if (message.user !== BOT_USER) refuse("cant_delete_message");
    message.isDeleted = true;
    return { channel, ts };
  },

  "chat.getPermalink"(workspace, args) {
    const { channel, ts } = findMessage(workspace, args.channel, args.message_ts);
    return { channel, permalink: `${workspace.app.url}/archives/${channel}/p${ts.replace(".", "")}` };
  },

  "chat.startStream"(workspace, args) {
    if (!workspace.features.streaming) refuse("feature_not_enabled");
    const { id: channel, kind } = findTarget(workspace, args.channel);
    if (!workspace.message({ channel, ts: args.thread_ts })) refuse("invalid_thread_ts");
    if (kind !== "im" && !args.recipient_team_id) refuse("missing_recipient_team_id");
    if (kind !== "im" && !args.recipient_user_id) refuse("missing_recipient_user_id");
    const { markdown, stream } = extendStream({}, args);
    if (!workspace.features.chunksInEmptyStreams) stream.mode ??= "text";
    const { ts } = workspace.store({
      ...FROM_BOT,
      markdown,
      stream,
      channel,
      threadTs: args.thread_ts,
    });
    return { channel, ts };
  },

  "chat.appendStream"(workspace, args) {
    const message = findOpenStream(workspace, args);
    if (!args.markdown_text && !args.chunks?.length) refuse("no_text");
    Object.assign(message, extendStream(message, args));
    return { channel: message.channel, ts: message.ts };
  },

  "chat.stopStream"(workspace, args) {
    const message = findOpenStream(workspace, args);
    const { markdown, stream } = extendStream(message, args);
    const blocks = args.blocks ? check(messageBlocks, args.blocks, "invalid_blocks") : undefined;
    if (args.session_status) setStatus(workspace, message.channel, message.threadTs, args.session_status);
    Object.assign(message, {
      markdown,
      blocks,
      metadata: args.metadata,
      stream: { ...stream, state: "closed" },
    });
    return receipt(workspace, message);
  },

  "agents.sessions.setStatus"(workspace, { channel_id, thread_ts, status }) {
    if (!workspace.features.agent) refuse("feature_disabled");
    setStatus(workspace, workspace.findJoinedChannel(channel_id).id, thread_ts, status);
    return { status, agent_status: status };
  },

  "reactions.add"(workspace, { channel, timestamp, name }) {
    const { reactions } = findMessage(workspace, channel, timestamp);
    if (!name) refuse("invalid_name");
    if (reactions.has(name)) refuse("already_reacted");
    reactions.add(name);
    return {};
  },

  "reactions.remove"(workspace, { channel, timestamp, name = "" }) {
    return findMessage(workspace, channel, timestamp).reactions.delete(name) ? {} : refuse("no_reaction");
  },
};
