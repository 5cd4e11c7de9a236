import { z } from "zod";
import type { Refusal } from "./refusal.ts";

/** A field's name as a label: `dailyUsdCap` and `file_path` become "Daily usd cap" and "File path". */
export function labelOf(name: string): string {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
};

function describeBound(origin: string, bound: number | bigint, side: "least" | "most"): string {
  const limit = `at ${side} ${bound.toLocaleString("en-US")}`;
  if (origin !== "string" && origin !== "array") return `must be ${limit}`;
  if (side === "least" && bound === 1) return "cannot be empty";
  return `must have ${limit} ${origin === "string" ? "characters" : "entries"}`;
}

function describeFault(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "too_small":
      return describeBound(issue.origin, issue.minimum, "least");
    case "too_big":
      return describeBound(issue.origin, issue.maximum, "most");
    case "invalid_type":
      return KINDS[issue.expected] ? `must be ${KINDS[issue.expected]}` : "is not in the right form";
    case "invalid_value":
      return `must be ${new Intl.ListFormat("en", { type: "disjunction" }).format(issue.values.map(String))}`;
    case "unrecognized_keys":
      return `cannot have ${issue.keys.join(" or ")}`;
    default:
      // Zod's own messages begin with "Invalid". The others were written for people.
      if (issue.message.startsWith("Invalid")) return "is not in the right form";
      return issue.message.startsWith("expected ")
        ? issue.message.replace("expected", "must be")
        : `cannot be used: ${issue.message.replace(/\.$/, "")}`;
  }
}

/** A refusal as a page says it. Programs and the model get the validator's exact words, and people do not. */
export function inPlainWords({ message, cause }: Refusal): string {
  if (!(cause instanceof z.ZodError)) return message;
  const sentences = new Map<string, string>();
  for (const issue of cause.issues) {
    const label = labelOf(issue.path.findLast((part) => typeof part === "string") ?? "the input");
    if (!sentences.has(label)) sentences.set(label, `${label} ${describeFault(issue)}.`);
  }
  return [...sentences.values()].join(" ");
}
