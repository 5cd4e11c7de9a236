// What Oski knows of shell programs. A command gets a name first and its level from that name alone,
// because a level that is stated once for a category stays as its floor.
import type { Level } from "../../gate/verdict.ts";
import { saysWipe } from "./danger.ts";
import { words } from "./danger-words.ts";

const each = (programs: string, subcommands: string): string[] =>
  words(programs).flatMap((program) => words(subcommands).map((word) => `${program} ${word}`));

/** These only read, whatever their arguments. */
export const READERS = new Set(
  words(`basename cat cmp comm cut df diff dirname du echo egrep false fgrep grep head id jq ls md5sum nl
    ps pwd readlink realpath sha256sum sleep stat tail tr true type uname wc which whoami`),
);

/** These only read if their arguments, joined by spaces, fit. */
export const CAREFUL_READERS = new Map<string, RegExp>([
  ["find", /^(?!.*-(exec|ok|delete|fprint|fls))/s],
  ["rg", /^(?!.*--(pre|hostname-bin))/s],
  ["sort", /^(?!(.* )?(-[a-zA-Z]*o|--o|--co))/s],
  ["uniq", /^(-\w+ ?)?$/],
  ["sed", /^-n \d+(,\d+)?p( [\w./~]\S*)*$/],
  ["date", /^(-u ?)?(\+.*)?$/],
  ["printf", /^(?!-)/],
  ["test", /^(?!.*-v)/s],
  ["[", /^(?!.*-v)/s],
  ["git branch", /^branch( (-a|-r|-vv?|--all|--list|--show-current))*$/],
  ["git remote", /^remote( -v)?$/],
  ["git stash", /^stash list$/],
  ...each("git", "status log diff show blame ls-files rev-parse describe shortlog").map(
    (name): [string, RegExp] => [name, /^(?!.*--(ou|ext))/s],
  ),
  ...each("gh", "pr issue run repo release")
    .flatMap((name) => [`${name} list`, `${name} view`])
    .concat("gh pr diff", "gh pr checks")
    .map((name): [string, RegExp] => [name, /^/]),
]);

/** These change the paths among their arguments. */
export const FILE_WRITERS = new Set(words("cp mv mkdir touch tee rm rmdir ln chmod sed"));

/** These run the command that follows their own options. */
export const WRAPPERS = new Set(words("sudo doas env timeout nohup nice xargs command exec watch"));

/** How many words after the program belong to its name. */
export const SUBCOMMAND_WORDS = new Map([
  ...words(`git npm pnpm yarn bun npx uv pip cargo go make docker kubectl helm terraform wrangler brew apt
    oski`).map((program): [string, number] => [program, 1]),
  ...words("gh aws gcloud az").map((program): [string, number] => [program, 2]),
]);

/** A first word after which the next one says what runs: `npm run deploy` is not `npm run test`. */
export const RUNNING_WORDS = new Set(words("run exec dlx compose"));

/** More subcommands follow these, or a program that has its own. */
export const GOES_ON =
  /^(npx|uv run|(npm|pnpm|yarn) (exec|dlx|audit)|docker( compose)? (exec|run)|gcloud|az)\b|\(other\)$/;

/** After these come the names of packages, which can hold any word. */
export const TAKES_PACKAGES =
  /^(p?npm|yarn|bun|pip3?|uv|cargo|gem|brew|apt(-get)?) (install|i|add|view|info|search)$/;

/** A command, an option whose meaning its letters do not give away, and the name of that form. */
export const FORMS: [command: string, option: RegExp, sign: string][] = [
  ["rm", /^(-[a-qs-z]*r|--r)/i, "-r"],
  ["gh api", /^(-[XfF]|--(method|field|raw-field|input))/, "--method"],
  ["gh pr merge", /^--admin$/, "--admin"],
  ["gh repo edit", /^--visibility/, "--visibility"],
  ["curl", /^(-[a-zA-Z]*[XdFT]|--(request|data|json|form|upload-file))/, "--request"],
];

/** Here an option's letter is known to stand for something harmless. */
const MEANS_NOTHING = new Set([
  ...each("curl gh tar find", "--force"),
  ...each("cp gh pip sed find", "-r"),
  ...each("npm pnpm yarn", "-d"),
  "find exec",
  "git all",
]);

/** Tests, linters and builds. One that finds a fault has done its job. */
export const CHECKS = new Set([
  ...each("npm pnpm yarn bun", "test"),
  ...words("npm pnpm yarn bun").flatMap((manager) =>
    words("test lint build typecheck check").map((script) => `${manager} run ${script}`),
  ),
  ...each("pnpm yarn", "lint build typecheck"),
  ...each("npx", "tsc vitest jest eslint biome prettier"),
  ...each("cargo", "test build check clippy"),
  ...each("go", "test build vet"),
  ...each("make", "test lint build check"),
  ...words("tsc vitest jest eslint pytest ruff mypy"),
  "uv run pytest",
]);

const REVERSIBLE = new Set([
  ...CHECKS,
  ...each("git", "add commit mv"),
  ...words("cp mv mkdir touch tee rmdir"),
  "git checkout -b",
  "git switch -c",
  "write project",
  "write notes",
]);

const IRREVERSIBLE = new Set([
  ...words("sudo doas dd"),
  ...each("npm pnpm yarn bun cargo uv", "publish"),
  ...each("oski", "approve grant floor keys resume"),
  "git clean",
  "git checkout --",
  "git checkout --force",
  "git switch --force",
  "git restore --worktree",
  "git stash clear",
  "overwrite data",
  "unreadable script",
  "write settings",
]);

/** These say "reset" or "delete", but git keeps what they let go of. */
const NO_WIPES = new Set([
  "git reset",
  "git branch --delete",
  "git branch --delete --force",
  "git tag --delete",
]);

/** These give a form its own category, at the same level. */
const withoutMildOptions = (name: string): string => name.replace(/ --(fix|write|no-clobber)\b/g, "");

export function isCheck(name: string): boolean {
  return CHECKS.has(withoutMildOptions(name));
}

/** Whether Oski knows what a command does with its operands. */
export function isKnown(name: string): boolean {
  return REVERSIBLE.has(name) || FILE_WRITERS.has(name);
}

export function meansNothing(name: string, sign: string): boolean {
  if ((CHECKS.has(name) || name === "git commit") && /^-(r|d|-force|-output)$/.test(sign)) return true;
  return MEANS_NOTHING.has(`${name.split(" ")[0]} ${sign}`);
}

export function takesNoSubcommand(program: string): boolean {
  return (
    FILE_WRITERS.has(program) || CHECKS.has(program) || CAREFUL_READERS.has(program) || program === "curl"
  );
}

/** What is not known to be reversible is external: a person can grant it, and it cannot be earned. */
export function levelOfStep(name: string): Level {
  const isListed = [...IRREVERSIBLE].some((listed) => `${name} `.startsWith(`${listed} `));
  if (isListed || (saysWipe(name) && !NO_WIPES.has(name))) return "irreversible";
  return REVERSIBLE.has(withoutMildOptions(name)) ? "reversible" : "external";
}
