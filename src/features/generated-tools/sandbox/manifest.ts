import { z } from "zod";
import { messageOf } from "../../../core/refusal.ts";

const type = z.enum(["object", "array", "string", "number", "integer", "boolean", "null"]);
const size = z.int().nonnegative();

/** The keywords that are cheap to check on the host. A `pattern` would backtrack there, outside any limit. */
const jsonSchema: z.ZodType<Record<string, unknown>> = z.lazy(() =>
  z
    .strictObject({
      $schema: z.string(),
      type: z.union([type, z.array(type)]),
      title: z.string(),
      description: z.string(),
      properties: z.record(z.string().regex(/^[\w.-]{1,64}$/), jsonSchema),
      required: z.array(z.string()),
      additionalProperties: z.union([z.boolean(), jsonSchema]),
      items: jsonSchema,
      anyOf: z.array(jsonSchema).min(1),
      enum: z.array(z.json()).min(1),
      const: z.json(),
      default: z.json(),
      examples: z.array(z.json()),
      format: z.string(),
      minimum: z.number(),
      maximum: z.number(),
      exclusiveMinimum: z.number(),
      exclusiveMaximum: z.number(),
      minLength: size,
      maxLength: size,
      minItems: size,
      maxItems: size,
      pattern: z.never("pattern is not supported; check the text in run"),
    })
    .partial(),
);

const inputSchema = jsonSchema.superRefine((schema, context) => {
  if (schema.type !== "object" || schema.anyOf) {
    context.addIssue('The top level must have type "object", and no anyOf');
  }
  try {
    z.fromJSONSchema(schema);
  } catch (error) {
    context.addIssue(messageOf(error));
  }
});

const host = z
  .string()
  .toLowerCase()
  .regex(/^([a-z0-9.-]+|\[::1\])(:\d+)?$/, "Give a host or host:port, with no scheme, path or wildcard")
  .refine(
    (name) => URL.parse(`https://${name}`)?.hostname === name.replace(/:\d+$/, ""),
    "Not a valid host in its usual spelling",
  );

const secret = z.strictObject({
  name: z.string().regex(/^[A-Za-z]\w{0,63}$/),
  host,
  header: z.string().regex(/^[\w-]{1,64}$/),
  prefix: z
    .string()
    .regex(/^[ -~]{0,64}$/)
    .optional(),
});

/** What a tool declares about itself, and so what its reviewer approves. */
export const manifestSchema = z
  .object({
    name: z.string().regex(/^[a-z][a-z0-9_]{0,63}$/, "Use up to 64 lower-case letters, digits and _"),
    description: z.string().trim().min(1).max(1024),
    scope: z.enum(["read", "draft", "live"]),
    inputSchema,
    irreversibility: z.enum(["reversible", "external", "irreversible"]).optional(),
    hosts: z.array(host).max(10).default([]),
    secrets: z.array(secret).max(10).default([]),
  })
  .refine(({ hosts, secrets }) => secrets.every((each) => hosts.includes(each.host)), {
    path: ["secrets"],
    error: "The host of each secret must be listed in hosts",
  });
export type Manifest = z.infer<typeof manifestSchema>;
