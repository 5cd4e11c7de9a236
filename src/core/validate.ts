import { z } from "zod";
import { Refusal } from "./refusal.ts";

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .map((issue) => (issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : issue.message))
    .join("; ");
}

/**
 * Accepts what `schema` accepts and gives it back as it came. Parsing would fill in defaults and drop keys,
 * and to a server `owner: null` can mean "remove the owner".
 */
export function checkOnly(schema: z.ZodType): z.ZodType {
  return z.unknown().superRefine((input, context) => {
    for (const { path, message } of schema.safeParse(input).error?.issues ?? [])
      context.addIssue({ code: "custom", path, message });
  });
}

export function validate<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const parsed = schema.safeParse(input);
  if (!parsed.success)
    throw new Refusal("invalid_input", describeIssues(parsed.error), { cause: parsed.error });
  return parsed.data;
}

export const noInput = z.strictObject({});
export const numberInput = z.strictObject({ number: z.number().int() });
