import { ACTION_ID, TASK_ID } from "../../core/ids.ts";

const BARE_COMMANDS = [
  "help",
  "status",
  "cost",
  "tools",
  "trust",
  "rules",
  "pending",
  "stop",
  "schedules",
  "pause",
  "resume",
  "login",
] as const;

export type Command =
  | { name: (typeof BARE_COMMANDS)[number] }
  | { name: "learn"; rule: string }
  | { name: "forget" | "unschedule"; number: number }
  | { name: "cancel"; taskId: string }
  | { name: "approve"; actionId?: string }
  | { name: "reject"; actionId?: string; reason?: string }
  | { name: "grant" | "revoke"; category: string; caller?: string }
  | { name: "floor"; category: string; caller?: string; level: string };

/** Only the colon teaches: "learn Terraform basics" is a request. Formatting can close on either side of it. */
const LESSON = /^(?:please,?\s+)?([`*_]{0,3})learn([`*_]{0,3})\s*[:：](.*)$/is;

const CLOSING_EMOJI = /(?: ?:[a-z0-9_+-]{1,40}:){1,5} ?$/;
const WRAPPING = new Set(' \t\n`*_"“”');
const CLOSING = new Set([...WRAPPING, ..."?!.,:？！。"]);

/** Drops what people put around a command: formatting, quotes and closing punctuation. */
function unwrap(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && WRAPPING.has(text.charAt(start))) start++;
  while (end > start && CLOSING.has(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

function wholeId(pattern: RegExp, text: string): string | undefined {
  const id = unwrap(text).toLowerCase();
  return pattern.exec(id)?.[0] === id ? id : undefined;
}

function parseCategory(text: string): { category: string; caller?: string } {
  const [category = "", caller] = text.split(" for ").map(unwrap);
  return caller ? { category, caller } : { category };
}

function parseLesson(message: string): string | undefined {
  const [, opened = "", closed, rest] = LESSON.exec(message.trim()) ?? [];
  if (rest === undefined || !opened || closed) return rest?.trim();
  const closing = [...opened].reverse().join("");
  if (rest.startsWith(closing)) return rest.slice(closing.length).trim();
  return (rest.endsWith(closing) ? rest.slice(0, -closing.length) : rest).trim();
}

/** Reads a message with its address removed. Anything that is not a command is a task. */
export function parseCommand(message: string): Command | undefined {
  const rule = parseLesson(message);
  if (rule !== undefined) return { name: "learn", rule };

  const spaced = unwrap(message.replace(/\s+/g, " ").replace(CLOSING_EMOJI, ""));
  if (spaced === "") return /\w/.test(message) ? undefined : { name: "help" };
  const text = unwrap(spaced.replace(/^please,? |,? please$/gi, ""));
  const [, word = "", rest = ""] = /^([a-z]+)[`*_]?(?:[.!]?[ :,：，]+(.*))?$/i.exec(text) ?? [];
  const name = word.toLowerCase();

  const bare = BARE_COMMANDS.find((command) => command === name);
  if (bare && !rest) return { name: bare };

  switch (name) {
    case "learn":
      return rest ? undefined : { name, rule: "" };
    case "forget":
    case "unschedule": {
      const number = /^(?:rule |schedule )?#?(\d{1,9})$/i.exec(rest)?.[1];
      return number ? { name, number: Number(number) } : undefined;
    }
    case "stop":
    case "cancel": {
      const taskId = wholeId(TASK_ID, rest);
      if (taskId) return { name: "cancel", taskId };
      return rest ? undefined : { name: "stop" };
    }
    case "send":
      return rest.toLowerCase() === "it" ? { name: "approve" } : undefined;
    case "approve": {
      const actionId = wholeId(ACTION_ID, rest);
      if (actionId) return { name, actionId };
      return rest ? undefined : { name };
    }
    case "reject": {
      const [first = "", ...others] = rest.split(" ");
      const actionId = wholeId(ACTION_ID, first);
      // "Reject rate is up, should we say so?" is a question, and a rejection costs trust.
      if (rest && !actionId && /^[^:,.!]{8}.*\?$/s.test(message.trim())) return undefined;
      return { name, actionId, reason: (actionId ? others.join(" ") : rest) || undefined };
    }
    case "grant":
    case "revoke":
      return rest ? { name, ...parseCategory(rest) } : undefined;
    case "floor": {
      const words = rest.split(" ");
      const level = unwrap(words.pop() ?? "").toLowerCase();
      return words.length > 0 ? { name, ...parseCategory(words.join(" ")), level } : undefined;
    }
    default:
      return undefined;
  }
}
