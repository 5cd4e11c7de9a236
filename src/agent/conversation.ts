import type Anthropic from "@anthropic-ai/sdk";
import { Refusal } from "../core/refusal.ts";
import { bucketKey, type TeamContext, transaction } from "../runtime/context.ts";
import type { Prompt, Step, StoredMedia, Task } from "../runtime/tables/tasks.ts";
import { updateTask } from "../runtime/tasks.ts";
import type { AgentContext } from "./context.ts";
import { buildPrompt, buildRequest } from "./prompt.ts";
import { addStep, readPrompt, readSteps, storePrompt } from "./steps.ts";
import type { Media } from "./tool.ts";

export type Reply = Extract<Step, { kind: "reply" }>;
type Result = Extract<Step, { kind: "result" }>;
type MediaBlock = Anthropic.ImageBlockParam | Anthropic.DocumentBlockParam;

/** Every call sends all of it again, in base64, and holds several copies in memory while it does. */
const MEDIA_BYTES = 12 * 1024 * 1024;

function callsIn(reply: Reply | undefined): Anthropic.ToolUseBlock[] {
  return reply?.content.filter((block) => block.type === "tool_use") ?? [];
}

/** The API refuses empty text, and any tool input that is not an object, on every later turn. */
function replayable(block: Anthropic.ContentBlock): Anthropic.ContentBlockParam[] {
  if (block.type === "text") return block.text.trim() ? [{ type: "text", text: block.text }] : [];
  if (block.type === "thinking" || block.type === "redacted_thinking") return [block];
  if (block.type !== "tool_use") return [];
  const isObject = typeof block.input === "object" && block.input !== null && !Array.isArray(block.input);
  return [{ type: "tool_use", id: block.id, name: block.name, input: isObject ? block.input : {} }];
}

/** A task's exchange with the model. It only grows, and each step is stored as it is added. */
export class Conversation {
  readonly prompt: Prompt;
  /** Whether the model has replied since the conversation was opened. */
  hasNewReply = false;
  readonly #team: TeamContext;
  readonly #task: Task;
  readonly #steps: Step[];
  #mediaBytes: number;

  constructor(team: TeamContext, task: Task, prompt: Prompt, steps: Step[]) {
    this.#team = team;
    this.#task = task;
    this.prompt = prompt;
    this.#steps = steps;
    this.#mediaBytes = this.media.reduce((sum, media) => sum + media.bytes, 0);
  }

  static async open(team: AgentContext, task: Task): Promise<Conversation> {
    const stored = task.promptHash && readPrompt(team, task.promptHash);
    if (stored) return new Conversation(team, task, stored, readSteps(team, task));
    const text = await buildRequest(team, task);
    const prompt = buildPrompt(team);
    const conversation = new Conversation(team, task, prompt, []);
    transaction(team, () => {
      updateTask(team, task.id, { promptHash: storePrompt(team, prompt) });
      conversation.append({ kind: "request", text });
    });
    return conversation;
  }

  get replies(): Reply[] {
    return this.#steps.filter((step) => step.kind === "reply");
  }

  get replyCount(): number {
    return this.replies.length;
  }

  get media(): StoredMedia[] {
    return this.#steps.flatMap((step) => (step.kind === "result" && step.media) || []);
  }

  get lastStep(): Step | undefined {
    return this.#steps.at(-1);
  }

  append(step: Step): void {
    addStep(this.#team, this.#task, step);
    this.#steps.push(step);
    this.hasNewReply ||= step.kind === "reply";
  }

  admitMedia(media: Media): Media {
    if (this.#mediaBytes + media.bytes.length > MEDIA_BYTES) {
      throw new Refusal("too_large", "One task can look at 12 MB of images and scans at most.");
    }
    this.#mediaBytes += media.bytes.length;
    return media;
  }

  #resultsAfter(index: number): Map<string, Result> {
    const next = this.#steps.findIndex((step, at) => at > index && step.kind === "reply");
    const results = this.#steps
      .slice(index + 1, next === -1 ? undefined : next)
      .filter((step) => step.kind === "result");
    return new Map(results.map((result) => [result.toolUseId, result]));
  }

  /** The latest reply's tool calls that have no result yet. */
  openCalls(): Anthropic.ToolUseBlock[] {
    const reply = this.replies.at(-1);
    if (!reply) return [];
    const results = this.#resultsAfter(this.#steps.lastIndexOf(reply));
    return callsIn(reply).filter((call) => !results.has(call.id));
  }

  /** Without `loadMedia`, images and scans are left out. Results are in the order of their calls. */
  async toMessages(
    loadMedia?: (media: StoredMedia) => Promise<MediaBlock>,
  ): Promise<Anthropic.MessageParam[]> {
    const messages: Anthropic.MessageParam[] = [];
    const add = (role: "user" | "assistant", blocks: Anthropic.ContentBlockParam[]): void => {
      const last = messages.at(-1);
      if (last?.role === role && Array.isArray(last.content)) last.content.push(...blocks);
      else if (blocks.length > 0) messages.push({ role, content: blocks });
    };
    for (const [index, step] of this.#steps.entries()) {
      if (step.kind === "request") add("user", [{ type: "text", text: step.text }]);
      if (step.kind !== "reply") continue;
      add("assistant", step.content.flatMap(replayable));
      const results = this.#resultsAfter(index);
      for (const call of callsIn(step)) {
        const { text = "", isError, media } = results.get(call.id) ?? {};
        const content = media && loadMedia ? [{ type: "text", text } as const, await loadMedia(media)] : text;
        add("user", [
          { type: "tool_result", tool_use_id: call.id, content, ...(isError && { is_error: true }) },
        ]);
      }
    }
    return messages;
  }
}

export async function loadMediaBlock(
  team: TeamContext,
  { key, mediaType }: StoredMedia,
): Promise<MediaBlock> {
  // A step that was imported names the team that it came from, and must never read that team's objects.
  const object = await team.env.FILES.get(bucketKey(team, key.replace(/^teams\/[^/]+\//, "")));
  if (!object)
    throw new Refusal("not_found", "An image or scan that this task read has been removed from storage.");
  const data = Buffer.from(await object.arrayBuffer()).toString("base64");
  return mediaType === "application/pdf"
    ? { type: "document", source: { type: "base64", media_type: mediaType, data } }
    : { type: "image", source: { type: "base64", media_type: mediaType, data } };
}
