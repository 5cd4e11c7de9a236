// The steps that say where a command writes, and whether what was there is lost.
import { OUTPUT } from "./danger.ts";
import { type Folders, holdsData, placeOf } from "./places.ts";
import type { ShellWord, WriteMode } from "./read-shell.ts";

const FAR_PATH = /^([/~]|\.\.\/|\.\.$|\$\{?HOME\b)/;
export const NO_FILE = /^\/dev\/(null|stdout|stderr)$/;

export function writeStep(
  { value, isLiteral }: ShellWord,
  folders: Folders,
  mode: WriteMode = "append",
): string {
  const place = placeOf(value, folders);
  if (place === "settings") return "write settings";
  if (mode !== "append" && holdsData(value, folders)) return "overwrite data";
  return `${mode === "append" ? "write" : mode} ${isLiteral ? place : "outside"}`;
}

/** A build or a formatter can write wherever it is pointed, as `go build -o /usr/local/bin/app` does. */
export function farSteps(args: ShellWord[], folders: Folders): string[] {
  return args
    .map((word) => ({ ...word, value: word.value.replace(/^--?[\w-]+=/, "") }))
    .filter(({ value }) => FAR_PATH.test(value) && !NO_FILE.test(value))
    .map((word) => writeStep(word, folders))
    .filter((step) => step !== "write project");
}

/** `curl -o .env` replaces that file as surely as `> .env` does. */
export function outputSteps(args: ShellWord[], folders: Folders): string[] {
  const words = args.flatMap(({ value }) => (value.startsWith("--") ? value.split("=") : [value]));
  // A value with `=` is a setting, as in `ssh -o IdentityFile=a.pem`.
  const outputs = words.filter((word, index) => OUTPUT.test(words[index - 1] ?? "") && !/^-|=/.test(word));
  return outputs.some((path) => holdsData(path, folders)) ? ["overwrite data"] : [];
}

/** The operands whose present content a program replaces or removes. */
function lostOperands(program: string, args: ShellWord[]): ShellWord[] {
  const has = (option: RegExp): boolean => args.some(({ value }) => option.test(value));
  const operands = args.filter(({ value }) => !value.startsWith("-"));
  if (program === "rm") return operands;
  if (program === "tee") return has(/^(-[a-z]*a|--append)/) ? [] : operands;
  if (program === "sed") return has(/^(-[a-zA-Z]*i|--in-place)/) ? operands.slice(1) : [];
  if (!/^(cp|mv|ln)$/.test(program) || has(/^(-[a-zA-Z]*n|--no-clobber)/)) return [];
  // Into a folder, a file replaces the one of its own name.
  return /(^\.|\/)$/.test(operands.at(-1)?.value ?? "") || has(/^(-t|--target)/)
    ? operands
    : operands.slice(-1);
}

export function fileSteps(program: string, args: ShellWord[], folders: Folders): string[] {
  const lost = lostOperands(program, args).filter(({ value }) => !NO_FILE.test(value));
  const isEmptied = /^(cp|mv)$/.test(program) && args.some(({ value }) => /^\/dev\/(null|zero)$/.test(value));
  const places = args.map((word) =>
    // An option can carry a path too, as `-t/etc` and `--target-directory=..` do.
    writeStep(/^-.*[/.~=]/.test(word.value) ? { ...word, isLiteral: false } : word, folders),
  );
  const losses = lost.map((word) => writeStep(word, folders, isEmptied ? "truncate" : "overwrite"));
  // The others say by their own name or options that they replace a file.
  const isUnsaid = (step: string): boolean => program === "tee" || isEmptied || step === "overwrite data";
  return [...places.filter((step) => step !== "write project"), ...losses.filter(isUnsaid)];
}
