import { z } from "zod";
import { LEVELS } from "../gate/verdict.ts";

/** Between a server's name and its tool's. No generated tool's name may hold it. */
export const SERVER_SEPARATOR = "__";

/** What an admin may confirm for a server's tool, from the loosest to the strictest. */
export const TOOL_LEVELS = ["read", ...LEVELS, "off"] as const;
export type ToolLevel = (typeof TOOL_LEVELS)[number];

const jsonObject = z.record(z.string(), z.unknown());
const credential = z
  .string()
  .trim()
  .regex(/^[ -~]{1,8192}$/, "expected one line of up to 8,192 ASCII characters");

export const toolSourceInput = z.strictObject({
  source: z
    .string()
    .overwrite((text) => text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"))
    .describe("One TypeScript file"),
  examples: z.array(jsonObject).max(10).default([]).describe("Each {input, expected, responses?, files?}"),
});
export type ToolSource = z.infer<typeof toolSourceInput>;

export const toolNameInput = z.strictObject({ name: z.string() });
export const rollbackInput = toolNameInput.extend({
  version: z.int().min(1).optional().describe("Without it, the one before the live version"),
});
export const runToolInput = toolNameInput.extend({ input: jsonObject.default({}) });
export const secretNameInput = z.strictObject({
  name: z.string().regex(/^[A-Za-z]\w{0,63}$/, "expected up to 64 letters, digits and _"),
});
export const secretInput = secretNameInput.extend({ value: credential });

export const toolView = z.object({
  name: z.string(),
  description: z.string(),
  source: z.enum(["built-in", "generated", "mcp"]),
  scope: z
    .enum(["read", "draft", "live", "relay"])
    .describe("A relay has the scope of the tool that it names"),
  level: z.enum(LEVELS).nullable().describe("Null for a tool that does not pass the gate"),
  category: z.string().describe("What its trust and grants are kept under"),
  state: z.enum(["live", "disabled", "held"]),
  why: z.string().nullable().describe("Why it cannot be used"),
  version: z.number().nullable().describe("Of a generated tool"),
});
export type ToolView = z.infer<typeof toolView>;

export const toolList = z.object({ tools: z.array(toolView) });
export const toolDetail = toolView.extend({
  inputSchema: jsonObject,
  hosts: z.array(z.string()),
  secrets: z.array(z.string()),
  code: z.string().nullable(),
  versions: z.array(
    z.object({ version: z.number(), hash: z.string(), actionId: z.string(), approvedAt: z.string() }),
  ),
});
export type ToolDetail = z.infer<typeof toolDetail>;

export const toolReview = z.object({ name: z.string(), actionId: z.string(), approvalUrl: z.string() });
export type ToolReview = z.infer<typeof toolReview>;

export const toolRun = z.union([
  z.object({ result: z.unknown() }),
  z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
]);
export type ToolRun = z.infer<typeof toolRun>;

export const connectionNameInput = z.strictObject({
  name: z
    .string()
    .toLowerCase()
    .regex(/^[a-z][a-z0-9-]{0,31}$/, "expected up to 32 letters, digits and hyphens"),
});
export const connectInput = connectionNameInput.extend({
  url: z
    .string()
    .trim()
    .refine(
      (text) =>
        /^(https:\/\/[^/@]+|http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?)\//.test(
          URL.parse(text)?.href ?? "",
        ),
      "expected an https URL with no password (http is for this machine only)",
    ),
  token: credential.optional().describe("Sent in the Authorization header. For Basic, user:secret"),
  scheme: z
    .string()
    .trim()
    .regex(/^[A-Za-z][\w-]{0,39}$/, "expected one word, such as Bearer, Basic or Sentry-Bearer")
    .optional()
    .describe("What stands before the token. Bearer unless given"),
  timeoutSeconds: z.number().min(1).max(50).default(30).describe("For one call"),
});
export const confirmInput = connectionNameInput.extend({
  revision: z.string().describe("Of the definitions that you read"),
  levels: z
    .record(z.string(), z.enum(TOOL_LEVELS))
    .default({})
    .describe("By the server's name for each tool"),
  suggested: z.boolean().default(false).describe("Confirm every other held tool at its suggested level"),
});

export const connectionView = z.object({
  name: z.string(),
  origin: z.string(),
  revision: z.string().describe("Changes whenever a definition does"),
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      suggested: z.enum(TOOL_LEVELS),
      level: z.enum(TOOL_LEVELS).nullable().describe("Null while it is held"),
    }),
  ),
});
export type ConnectionView = z.infer<typeof connectionView>;
