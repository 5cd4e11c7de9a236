import { Refusal } from "../../core/refusal.ts";
import { requireCount } from "../limits.ts";

const MAX_WORDINGS = 5;
const MAX_WORDING_CHARACTERS = 2000;
const DEFAULT_CHARACTERS = 8000;
const MAX_CHARACTERS = 100_000;

export interface PassageRequest {
  queries: string[];
  glob?: string;
  maxChars?: number;
}

export function checkRequest({ queries, maxChars = DEFAULT_CHARACTERS }: PassageRequest): {
  queries: string[];
  maxChars: number;
} {
  if (queries.length > MAX_WORDINGS) {
    throw new Refusal("too_large", `A search may have at most ${MAX_WORDINGS} wordings.`);
  }
  if (queries.some((query) => query.length > MAX_WORDING_CHARACTERS)) {
    throw new Refusal("too_large", `A wording may be at most ${MAX_WORDING_CHARACTERS} characters long.`);
  }
  if (queries.every((query) => query.trim() === "")) {
    throw new Refusal("invalid_input", "Give some words to search for.");
  }
  if (requireCount(maxChars, "maxChars") > MAX_CHARACTERS) {
    throw new Refusal("too_large", `maxChars may be at most ${MAX_CHARACTERS}.`);
  }
  return { queries, maxChars };
}
