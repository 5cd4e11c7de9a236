import { findSigns } from "./danger.ts";
import { PROSE } from "./danger-words.ts";

/** The gate refuses a call long before this, so reading it would only cost time. */
const MAX_READ_LENGTH = 1_000_000;
/** A statement counts in any field. */
const SQL = /^\s*((drop|truncate|alter) (table|database|schema)|delete from|update \S+ set)\s/i;
const NAMES_SOMETHING = /(^|_)(id|ids|path|url|owner|repo|ref)$|[a-z](Id|Ids|Path|Url)$/;

/** The signs in any tool's name and input: `force: true`, `method: "delete"`, a query or a command. */
export function findToolSigns(tool: string, input: Record<string, unknown>): string[] {
  const texts = [tool];
  const isSearch = /search/i.test(
    tool
      .split("__")
      .at(-1)
      ?.replace(/(elastic|open|meili)search/i, "") ?? "",
  );
  const fields = Object.entries(input);
  // The list grows as it is walked, so no depth of input can overflow the stack.
  for (const [key, value] of fields) {
    if (value === false || value === null || (isSearch && /^(q|query)$/.test(key))) continue;
    texts.push(value === true ? `--${key.replace(/_|(?<=[a-z])(?=[A-Z])/g, "-").toLowerCase()}` : key);
    if (typeof value === "object") for (const field of Object.entries(value)) fields.push(field);
    else if (
      typeof value === "string" &&
      (SQL.test(value) || !(PROSE.test(key) || NAMES_SOMETHING.test(key)))
    )
      texts.push(value);
  }
  const length = texts.reduce((sum, text) => sum + text.length, 0);
  return length > MAX_READ_LENGTH ? ["(input)"] : findSigns(texts);
}
