export interface ShellWord {
  value: string;
  /** False if the shell would expand it into something else. */
  isLiteral: boolean;
}

/** What a command reads: text that the script spells out, or something that Oski cannot see. */
export type ShellInput = "text" | "unseen" | undefined;

export interface ShellCommand {
  words: ShellWord[];
  input: ShellInput;
}

/** `>>` appends, `>` overwrites, and a `>` with nothing to write truncates. */
export type WriteMode = "append" | "overwrite" | "truncate";

/** All that a script could do, nested commands included, in no particular order. */
export interface ShellScript {
  commands: ShellCommand[];
  /** The targets of its redirections. */
  writes: (ShellWord & { mode: WriteMode })[];
  /** The names of the variables that it sets. */
  variables: string[];
  /** What can reach a command other than as an argument: here-documents, what is echoed, variables. */
  texts: string[];
  /** It has expansions or tests that can run text as code. */
  hasLogic: boolean;
  isReadable: boolean;
}
