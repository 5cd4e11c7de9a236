import { z } from "zod";
import { parseJson, refuse } from "./request.ts";

const name = z.string().regex(/^[\w-]{1,64}$/);
const callId = z.string().min(1).max(40);
const textPart = z.strictObject({ type: z.literal("text"), text: z.string() });
const text = z.union([z.string(), z.array(textPart).min(1)]);
const dataUrl = (types: string): z.ZodString =>
  z.string().regex(new RegExp(`^data:(${types});base64,[\\w+/=]+$`));

const userPart = z.discriminatedUnion("type", [
  textPart,
  z.strictObject({
    type: z.literal("image_url"),
    image_url: z.strictObject({ url: dataUrl("image/(png|jpeg|gif|webp)") }),
  }),
  z.strictObject({
    type: z.literal("file"),
    file: z.strictObject({ filename: z.string(), file_data: dataUrl("application/pdf") }),
  }),
]);

const call = z.strictObject({
  id: callId,
  type: z.literal("function"),
  function: z.strictObject({ name, arguments: z.string() }),
  extra_content: z.unknown().optional(),
});

/** Only a user's message may hold an image or a file. */
const message = z.discriminatedUnion("role", [
  z.strictObject({ role: z.enum(["system", "developer"]), content: text }),
  z.strictObject({ role: z.literal("user"), content: z.union([z.string(), z.array(userPart).min(1)]) }),
  z.strictObject({
    role: z.literal("assistant"),
    content: text.nullish(),
    tool_calls: z.array(call).min(1).optional(),
    reasoning_content: z.string().optional(),
  }),
  z.strictObject({ role: z.literal("tool"), tool_call_id: callId, content: text }),
]);

const tool = z.strictObject({
  type: z.literal("function"),
  function: z.strictObject({
    name,
    description: z.string().optional(),
    parameters: z.looseObject({ type: z.literal("object") }),
  }),
});

const chatSchema = z.strictObject({
  model: z.string().min(1),
  messages: z.array(message).min(1),
  tools: z.array(tool).min(1).max(128).optional(),
  tool_choice: z.enum(["none", "auto", "required"]).optional(),
  reasoning_effort: z.enum(["none", "low", "medium", "high"]).optional(),
  max_tokens: z.int().positive().optional(),
  max_completion_tokens: z.int().positive().optional(),
  stream: z.boolean().optional(),
  stream_options: z.strictObject({ include_usage: z.boolean() }).optional(),
});

export type ChatBody = z.infer<typeof chatSchema>;
export type ChatMessage = z.infer<typeof message>;

export function parseChat(json: string): ChatBody {
  const { data: body, error } = chatSchema.safeParse(parseJson(json));
  if (!body) refuse(z.prettifyError(error));
  if (body.tool_choice && !body.tools) refuse("'tool_choice' is only allowed when 'tools' are specified.");
  if (body.stream_options && !body.stream)
    refuse("'stream_options' is only allowed when 'stream' is enabled.");
  if (body.max_tokens && body.max_completion_tokens) refuse("Give one output limit, not both.");
  checkCalls(body.messages);
  return body;
}

function checkCalls(messages: ChatMessage[]): void {
  const open = new Set<string>();
  for (const message of [...messages, undefined]) {
    if (message?.role === "tool") {
      if (!open.delete(message.tool_call_id))
        refuse("A message with role 'tool' must be a response to a preceding message with 'tool_calls'.");
    } else if (open.size > 0) refuse(`These tool_call_ids did not have response messages: ${[...open]}`);
    if (message?.role !== "assistant") continue;
    if (!message.tool_calls && !message.content) refuse("An assistant message needs content or tool_calls.");
    for (const { id, function: called } of message.tool_calls ?? []) {
      if (open.has(id)) refuse(`Duplicate value for 'tool_call_id' of ${id}`);
      open.add(id);
      // OpenAI takes any text here, but Ollama and vLLM parse it.
      parseJson(called.arguments);
    }
  }
}

export function textOf({ content }: ChatMessage): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}
