import type { Delivery, DeliveryOptions } from "./app.ts";
import { BOT_USER, type Message, type MessageRef, type SlackTeam } from "./workspace.ts";

export interface SayOptions extends DeliveryOptions {
  /** UMEMBER by default. */
  user?: string;
  /** COPS by default, or the channel of `thread`. */
  channel?: string;
  /** Any message of the thread to speak in. */
  thread?: MessageRef;
  /** Makes the speaker another app. */
  botId?: string;
  /** Further fields of the message, such as `subtype`, `blocks` or `attachments`. */
  extra?: Record<string, unknown>;
}

export interface Said extends MessageRef {
  /** The payloads that the message causes, for `deliver`. */
  events: object[];
}

export interface Sent extends Said {
  deliveries: Delivery[];
  /** 200 if every event was acknowledged so, or else the first other status. */
  status: number;
}

export interface SharedFile {
  name: string;
  content: string | Uint8Array;
  mimetype?: string;
  /** Sends only the id, as Slack Connect does, so that the rest takes `files.info`. */
  isStub?: boolean;
}

export interface People {
  /** Stores a message and delivers nothing: history, or events to deliver by hand. */
  write(text: string, options?: SayOptions): Said;
  /** Text is sent as given, so write it as Slack would: `&amp;`, `<@U1>`. */
  say(text: string, options?: SayOptions): Promise<Sent>;
  mention(text: string, options?: SayOptions): Promise<Sent>;
  dm(text: string, options?: SayOptions): Promise<Sent>;
  shareFile(text: string, file: SharedFile, options?: SayOptions): Promise<Sent>;
  edit(message: MessageRef, text: string): Promise<Delivery>;
  delete(message: MessageRef): Promise<Delivery>;
  pressStop(thread: MessageRef, user?: string): Promise<Delivery>;
  openHome(user?: string): Promise<Delivery>;
  /** Delivers any event in this workspace's envelope. */
  sendEvent(event: Record<string, unknown>, options?: DeliveryOptions): Promise<Delivery>;
  /** The one-time code that Slack's consent page would hand to the OAuth callback. */
  authorize(): string;
  /** Revokes the token and sends `app_uninstalled`. */
  uninstall(): Promise<Delivery>;
}

export const DEFAULT_USER = "UMEMBER";

/** What people do that reaches Oski as events. */
export function playPeople(workspace: SlackTeam): People {
  const { app } = workspace;

  function find(ref: MessageRef): Message {
    const message = workspace.message(ref);
    if (!message) throw new Error(`There is no message ${ref.ts} in ${ref.channel}.`);
    return message;
  }

  function sendChange({ channel }: MessageRef, change: object): Promise<Delivery> {
    const channel_type = workspace.channels.get(channel)?.kind;
    return people.sendEvent({
      type: "message",
      hidden: true,
      channel,
      channel_type,
      ts: workspace.newTs(),
      ...change,
    });
  }

  const people: People = {
    write(text, { user = DEFAULT_USER, thread, channel = thread?.channel ?? "COPS", botId, extra } = {}) {
      if (!workspace.channels.has(channel)) throw new Error(`There is no channel ${channel}.`);
      const message = workspace.store({
        channel,
        user,
        text,
        botId,
        extra,
        threadTs: thread?.threadTs ?? thread?.ts,
      });
      return { channel, ts: message.ts, threadTs: message.threadTs, events: workspace.eventsFor(message) };
    },

    async say(text, options) {
      const said = people.write(text, options);
      const deliveries = await Promise.all(said.events.map((event) => app.deliver(event, options)));
      return { ...said, deliveries, status: deliveries.find(({ status }) => status !== 200)?.status ?? 200 };
    },

    mention: (text, options) => people.say(`<@${BOT_USER}> ${text}`.trimEnd(), options),

    dm: (text, options) =>
      people.say(text, { ...options, channel: workspace.dmOf(options?.user ?? DEFAULT_USER) }),

    shareFile(text, { name, content, mimetype = "text/plain", isStub }, options) {
      const id = app.newId("F");
      const bytes = typeof content === "string" ? Buffer.from(content) : content;
      const url = `${app.url}/files/${id}/${encodeURIComponent(name)}`;
      const details = { name, title: name, mimetype, filetype: name.split(".").at(-1), size: bytes.length };
      const info = {
        id,
        ...details,
        mode: "hosted",
        file_access: "visible",
        url_private: url,
        url_private_download: url,
      };
      workspace.files.set(id, { info, content: bytes, mimetype });
      const files = [isStub ? { id, mode: "file_access", file_access: "check_file_info" } : info];
      return people.say(text, { ...options, extra: { subtype: "file_share", files, ...options?.extra } });
    },

    edit(ref, text) {
      const message = find(ref);
      const previous_message = workspace.toWire(message);
      message.text = text;
      message.extra = { ...message.extra, edited: { user: message.user, ts: workspace.newTs() } };
      return sendChange(ref, {
        subtype: "message_changed",
        message: workspace.toWire(message),
        previous_message,
      });
    },

    delete(ref) {
      const message = find(ref);
      const previous_message = workspace.toWire(message);
      message.isDeleted = true;
      if (message.replies.every(({ isDeleted }) => isDeleted)) {
        return sendChange(ref, { subtype: "message_deleted", deleted_ts: ref.ts, previous_message });
      }
      // Slack keeps the place of a message that has replies, and reports its deletion as a change.
      const tombstone = {
        type: "message",
        subtype: "tombstone",
        text: "This message was deleted.",
        user: "USLACKBOT",
        hidden: true,
      };
      return sendChange(ref, {
        subtype: "message_changed",
        message: { ...tombstone, ts: ref.ts, thread_ts: ref.ts },
        previous_message,
      });
    },

    pressStop(ref, user = DEFAULT_USER) {
      const streaming_message_ts: string[] = [];
      for (const { stream, ts } of workspace.thread(ref)) {
        if (stream?.state !== "open") continue;
        stream.state = "stopped_by_user";
        streaming_message_ts.push(ts);
      }
      const thread_ts = ref.threadTs ?? ref.ts;
      return people.sendEvent({
        type: "agent_session_stopped",
        channel: ref.channel,
        user,
        thread_ts,
        streaming_message_ts,
      });
    },

    openHome: (user = DEFAULT_USER) =>
      people.sendEvent({ type: "app_home_opened", user, channel: workspace.dmOf(user), tab: "home" }),

    sendEvent: (event, options) => app.deliver(workspace.envelope(event), options),

    authorize() {
      const code = app.newId("code");
      app.oauthCodes.set(code, workspace);
      return code;
    },

    uninstall() {
      app.workspacesByToken.delete(workspace.botToken);
      return people.sendEvent({ type: "app_uninstalled" });
    },
  };
  return people;
}
