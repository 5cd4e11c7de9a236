import { z } from "zod";

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function refuse(message: string): never {
  throw new ApiError(400, message);
}

const cacheControl = z
  .strictObject({ type: z.literal("ephemeral"), ttl: z.enum(["5m", "1h"]).optional() })
  .nullish();
const cacheable = { cache_control: cacheControl };
const object = z.record(z.string(), z.unknown());
const toolName = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);

const textBlock = z.strictObject({
  type: z.literal("text"),
  text: z.string().regex(/\S/, "text content blocks must contain non-whitespace text"),
  citations: z.array(object).nullish(),
  ...cacheable,
});
const mediaBlock = z.looseObject({ type: z.enum(["image", "document"]), source: object, ...cacheable });

const block = z.discriminatedUnion("type", [
  textBlock,
  mediaBlock,
  z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal("redacted_thinking"), data: z.string() }),
  z.strictObject({
    type: z.literal("tool_use"),
    id: z.string().regex(/^[a-zA-Z0-9_-]+$/),
    name: z.string().min(1),
    input: object,
    caller: object.optional(),
    toolset_name: z.string().nullish(),
    ...cacheable,
  }),
  z.strictObject({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: z.union([z.string(), z.array(z.union([textBlock, mediaBlock]))]).optional(),
    is_error: z.boolean().optional(),
    ...cacheable,
  }),
]);

function toBlocks(content: unknown): unknown {
  if (typeof content !== "string") return content;
  return content ? [{ type: "text", text: content }] : [];
}

const notAtTop = z.never("input_schema does not support oneOf, allOf or anyOf at the top level").optional();

const tool = z.strictObject({
  type: z.literal("custom").nullish(),
  name: toolName,
  description: z.string().optional(),
  input_schema: z.looseObject({
    type: z.literal("object"),
    properties: z
      .record(z.string().regex(/^[a-zA-Z0-9_.-]{1,64}$/), z.union([object, z.boolean()]))
      .nullish(),
    required: z.array(z.string()).nullish(),
    oneOf: notAtTop,
    anyOf: notAtTop,
    allOf: notAtTop,
  }),
  strict: z.boolean().optional(),
  defer_loading: z.boolean().optional(),
  eager_input_streaming: z.boolean().nullish(),
  input_examples: z.array(object).optional(),
  ...cacheable,
});

/** Strict, so `temperature`, `top_p` and `top_k` are refused like any other unknown field. */
export const promptSchema = z.strictObject({
  model: z.string(),
  system: z.preprocess(toBlocks, z.array(textBlock)).optional(),
  messages: z
    .array(
      z.strictObject({
        role: z.enum(["user", "assistant", "system"]),
        content: z.preprocess(toBlocks, z.array(block).min(1, "all messages must have non-empty content")),
      }),
    )
    .min(1),
  tools: z.array(tool).optional(),
  tool_choice: z
    .looseObject({ type: z.enum(["auto", "none"], "forced tool use is not supported by this model") })
    .optional(),
  thinking: z
    .looseObject({
      type: z.enum(["adaptive", "between_tools", "disabled"]),
      block_binding: z.looseObject({ prefix_mismatch_behavior: z.string().nullish() }).nullish(),
    })
    .optional(),
  output_config: z
    .strictObject({
      effort: z.enum(["low", "medium", "high", "xhigh", "max"]).nullish(),
      format: z.strictObject({ type: z.literal("json_schema"), schema: object }).nullish(),
    })
    .optional(),
  ...cacheable,
});

export const messageSchema = promptSchema.extend({
  max_tokens: z.int().min(1).max(128_000),
  stream: z.boolean().optional(),
  stop_sequences: z.array(z.string()).optional(),
  metadata: z.strictObject({ user_id: z.string().nullish() }).optional(),
  service_tier: z.enum(["auto", "standard_only"]).optional(),
  inference_geo: z.string().nullish(),
});

export type Prompt = z.infer<typeof promptSchema>;
/** A request's body, with every string of content turned into a text block. */
export type MessageBody = z.infer<typeof messageSchema>;
export type Block = z.infer<typeof block>;

export function parseBody<Body extends Prompt>(schema: z.ZodType<Body>, json: string): Body {
  const parsed = schema.safeParse(parseJson(json));
  if (!parsed.success)
    refuse(parsed.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; "));
  const { tools = [], messages } = parsed.data;
  if (new Set(tools.map(({ name }) => name)).size < tools.length) refuse("tools: Tool names must be unique.");
  checkToolPairs(messages);
  checkOutputSchema(parsed.data.output_config?.format?.schema);
  return parsed.data;
}

const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"];

function checkOutputSchema(node: unknown): void {
  if (typeof node !== "object" || node === null) return;
  const keywords = new Map<string, unknown>(Object.entries(node));
  const bound = BOUNDS.find((name) => typeof keywords.get(name) === "number");
  if (bound) refuse(`output_config.format.schema: ${bound} is not supported`);
  if (keywords.get("type") === "object" && keywords.get("additionalProperties") !== false)
    refuse("output_config.format.schema: additionalProperties must be false");
  for (const inner of keywords.values()) checkOutputSchema(inner);
}

export function parseJson(json: string): unknown {
  // UTF-8 cannot carry a lone surrogate, so only an escape can, and most bodies need no walk.
  const reviver = /\\ud[89a-f]/i.test(json) ? rejectLoneSurrogates : undefined;
  try {
    return JSON.parse(json, reviver);
  } catch (error) {
    return refuse(`The request body is not valid JSON: ${error}`);
  }
}

function rejectLoneSurrogates(key: string, value: unknown): unknown {
  if (!key.isWellFormed() || (typeof value === "string" && !value.isWellFormed())) {
    throw new SyntaxError("lone surrogate in string");
  }
  return value;
}

function checkToolPairs(messages: Prompt["messages"]): void {
  const used = new Set<string>();
  const open = new Set<string>();
  const requireAnswers = (where: string): void => {
    if (open.size > 0) {
      refuse(
        `${where}: tool_use ids were found without tool_result blocks immediately after: ${[...open].join(", ")}`,
      );
    }
  };
  for (const [index, { role, content }] of messages.entries()) {
    const where = `messages.${index}`;
    if (role === "assistant" && messages[index - 1]?.role !== "assistant") requireAnswers(where);
    for (const part of content) {
      if (part.type === "tool_result") {
        if (role !== "user" || !open.delete(part.tool_use_id)) {
          refuse(`${where}: unexpected tool_use_id found in tool_result blocks: ${part.tool_use_id}`);
        }
        if (part.is_error && !part.content?.length)
          refuse(`${where}: content cannot be empty if is_error is true`);
      } else if (part.type === "tool_use") {
        if (role !== "assistant") refuse(`${where}: tool_use blocks can only be in assistant messages`);
        if (used.has(part.id)) refuse(`${where}: tool_use ids must be unique`);
        used.add(part.id);
        open.add(part.id);
      } else if (role !== "assistant") requireAnswers(where);
    }
  }
  requireAnswers("messages");
}

export function textOf(content: string | Block[] = ""): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
