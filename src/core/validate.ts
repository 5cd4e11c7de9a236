import type { z } from "zod";
import { Refusal } from "./refusal.ts";

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .map((issue) => (issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : issue.message))
    .join("; ");
}

export function validate<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const parsed = schema.safeParse(input);
  if (!parsed.success)
    throw new Refusal("invalid_input", describeIssues(parsed.error), { cause: parsed.error });
  return parsed.data;
}
