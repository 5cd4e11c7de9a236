import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { OskiClient } from "../../client/client.ts";
import { SECOND_MS } from "../../core/time.ts";
import { PACKAGE_ROOT } from "../local/package-root.ts";
import { startRuntime, type Vars } from "../local/runtime.ts";
import {
  buttonsOf,
  type Message,
  type ModelStandIn,
  type OpenAiStandIn,
  type SlackStandIn,
  startModel,
  startOpenAi,
  startSlack,
} from "../stand-ins/index.ts";
import type { MessageRef } from "../stand-ins/slack/workspace.ts";
import { narrate, printMessage } from "./transcript.ts";

const POLL_MS = 10;

export interface Scene {
  title: string;
  /** Settings that the scene needs the Worker to start with. */
  settings?: Vars;
  /** Throws if Oski does not do what the scene tells. */
  play(stage: Stage): Promise<void>;
}

export function check(isSo: unknown, claim: string): asserts isSo {
  if (!isSo) throw new Error(`It is not so that ${claim}.`);
}

export function hasButton(label: string): (message: Message) => boolean {
  return (message) => buttonsOf(message).some((button) => button.label === label);
}

/** The real Worker between stand-ins, with what scenes do to it. */
export interface Stage {
  slack: SlackStandIn;
  /** Scenes script it either way. With a real key, Oski never calls it. */
  model: ModelStandIn;
  supervisor: OpenAiStandIn;
  /** The admin's client. */
  oski: OskiClient;
  /** Every line that the Worker logged. */
  logs: string[];
  /** Polls until `find` gives something. */
  waitFor<T>(what: string, find: () => T | Promise<T>): Promise<NonNullable<T>>;
  /** Oski's first finished message that fits, after this one in its thread. */
  replyTo(message: MessageRef, what: string, fits?: (reply: Message) => boolean): Promise<Message>;
  /** Waits until no task is open and Oski's last message without buttons in the thread is whole. */
  answerTo(message: MessageRef): Promise<Message>;
  /** Prints a message as it now stands, and returns it. */
  show<Ref extends MessageRef>(message: Ref): Ref;
  click(message: Message, label: string, user?: string): Promise<void>;
  stop(): Promise<void>;
}

export async function setStage(settings: Vars): Promise<Stage> {
  const [slack, model, supervisor] = await Promise.all([startSlack(), startModel(), startOpenAi()]);
  const stopStandIns = (): Promise<unknown> => Promise.all([slack.stop(), model.stop(), supervisor.stop()]);
  const key = crypto.randomUUID();
  const logs: string[] = [];
  const runtime = await startRuntime({
    config: path.join(PACKAGE_ROOT, "wrangler.toml"),
    onLog: (line) => logs.push(line),
    vars: {
      ...settings,
      ...(!settings.ANTHROPIC_API_KEY && { ANTHROPIC_API_KEY: model.apiKey, ANTHROPIC_BASE_URL: model.url }),
      AGENT_OS_SUPERVISOR: "generic",
      AGENT_OS_BASE_URL: supervisor.baseUrl,
      AGENT_OS_MODEL: "scripted",
      OSKI_SLACK_API_URL: slack.apiUrl,
      OSKI_SLACK_BOT_TOKEN: slack.botToken,
      OSKI_SLACK_SIGNING_SECRET: slack.signingSecret,
      OSKI_SLACK_CHANNEL_ID: "COPS",
      OSKI_ADMIN_TOKEN: key,
      OSKI_SECRET_KEY: crypto.randomUUID(),
    },
  }).catch(async (error) => {
    await stopStandIns();
    throw error;
  });
  slack.connect(runtime.url);
  const patienceMs = (settings.ANTHROPIC_API_KEY ? 150 : 30) * SECOND_MS;
  const isWhole = (message: Message): boolean => message.stream?.state !== "open";

  const stage: Stage = {
    slack,
    model,
    supervisor,
    logs,
    oski: new OskiClient({ url: runtime.url, key }),
    async waitFor(what, find) {
      for (
        const deadline = performance.now() + patienceMs;
        performance.now() < deadline;
        await sleep(POLL_MS)
      ) {
        const found = await find();
        if (found) return found;
      }
      throw new Error(`Waited in vain for ${what}.`);
    },
    replyTo: (message, what, fits = () => true) =>
      stage.waitFor(what, () => slack.repliesTo(message).find((reply) => isWhole(reply) && fits(reply))),
    answerTo: (message) =>
      stage.waitFor("Oski's answer", async () => {
        // The receipt of an unattended action, with its buttons, can arrive after a quick answer.
        const last = slack.repliesTo(message).findLast((reply) => buttonsOf(reply).length === 0);
        const isAnswer = last && isWhole(last);
        return isAnswer && (await stage.oski.status()).queue.depth === 0 ? last : undefined;
      }),
    show(ref) {
      const message = slack.message(ref);
      if (message) printMessage(slack, message);
      return ref;
    },
    async click(message, label, user = "UMEMBER") {
      narrate(`The ${slack.users.get(user)?.name} clicks ${label}.`);
      await slack.click(message, label, user);
    },
    async stop() {
      await runtime.stop();
      await stopStandIns();
    },
  };
  return stage;
}
