import type { Command, Words } from "./command.ts";

export interface ParsedCommand {
  name: string;
  command: Command;
  args: object;
}

const CLOSING_EMOJI = /(?: ?:[a-z0-9_+-]{1,40}:){1,5} ?$/;
const WRAPPING = new Set(' \t\n`*_"“”');
const CLOSING = new Set([...WRAPPING, ..."?!.,:？！。"]);

/** Drops what people put around a command: formatting, quotes and closing punctuation. */
export function unwrap(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && WRAPPING.has(text.charAt(start))) start++;
  while (end > start && CLOSING.has(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

export function wholeId(pattern: RegExp, text: string): string | undefined {
  const id = unwrap(text).toLowerCase();
  return pattern.exec(id)?.[0] === id ? id : undefined;
}

/** For a command that names one thing in a list, as `forget 3` does. */
export function parseNumbered(name: string): (words: Words) => { number: number } | undefined {
  return ({ word, rest }) => {
    const number = word === name && /^(?:rule |schedule )?#?(\d{1,9})$/i.exec(rest)?.[1];
    return number ? { number: Number(number) } : undefined;
  };
}

function readWords(message: string): Words {
  const spaced = unwrap(message.replace(/\s+/g, " ").replace(CLOSING_EMOJI, ""));
  if (spaced === "" && !/\w/.test(message)) return { word: "help", rest: "", message };
  const text = unwrap(spaced.replace(/^please,? |,? please$/gi, ""));
  const [, word = "", rest = ""] = /^([a-z]+)[`*_]?(?:[.!]?[ :,：，]+(.*))?$/i.exec(text) ?? [];
  return { word: word.toLowerCase(), rest, message };
}

/** Reads a message with its address removed. Anything that is not a command is a task. */
export function parseCommand(commands: Record<string, Command>, message: string): ParsedCommand | undefined {
  const words = readWords(message);
  for (const [name, command] of Object.entries(commands)) {
    const args = command.parse ? command.parse(words) : words.word === name && !words.rest && {};
    if (args) return { name, command, args };
  }
  return undefined;
}
