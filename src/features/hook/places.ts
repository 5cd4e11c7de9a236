/** Where a write lands. Only the text of a path is known here, so a symbolic link is not followed. */
export type Place = "project" | "notes" | "outside" | "settings";

export interface Folders {
  cwd: string;
  project: string;
  /** A folder of data that the script moves into or starts in, from where any relative path may be meant. */
  dataFolder?: string;
}

/** Files that grant permissions or run code by themselves. A write to one can switch the gate off. */
const SETTINGS =
  /\/(\.claude|\.claude\.json|\.mcp\.json|\.oski|\.cursor|\.vscode|\.git|\.gitconfig|\.githooks|\.husky|\.github|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml|\.npmrc|\.envrc|\.ssh|\.(bash|zsh)rc|\.zshenv|\.(bash_|z)?profile|managed-settings\.(json|d))[. ]*(\/|$)/i;
const NOTES = /\/\.claude\/(plans|projects\/[^/]+\/memory)\/[^/]+\.md$/;
/** What version control does not usually hold, so that nothing brings it back. */
const DATA_FILE =
  /(\/\.env(\.[\w.-]+)?(?<!example|sample|template)|\/\.dev\.vars|\.(db|sqlite3?|duckdb|rdb|dump|bak|pem|key|tfstate))$/i;
const DATA_FOLDER = /^\/(data|backups?|uploads|storage)(\/|$)/i;
const WORKTREE = /\/\.claude\/worktrees\/[^/]+/;

/** An absolute path with forward slashes, and without `.` or `..`. */
function resolve(cwd: string, path: string): string {
  const isAbsolute = /^([/\\~]|[a-z]:)/i.test(path);
  const segments: string[] = [];
  for (const segment of (isAbsolute ? path : `${cwd}/${path}`).split(/[/\\]/)) {
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return `/${segments.join("/")}`;
}

export function placeOf(path: string, { cwd, project }: Folders): Place {
  const resolved = resolve(cwd, path);
  if (NOTES.test(resolved)) return "notes";
  if (SETTINGS.test(resolved.replace(WORKTREE, ""))) return "settings";
  return `${resolved}/`.startsWith(`${resolve("", project)}/`) ? "project" : "outside";
}

export function holdsData(path: string, { cwd, project, dataFolder }: Folders): boolean {
  if (dataFolder && holdsData(path, { cwd: resolve(cwd, dataFolder), project })) return true;
  const resolved = resolve(cwd, path);
  const top = resolve("", project);
  const inProject = resolved.startsWith(`${top}/`) ? resolved.slice(top.length) : resolved;
  return DATA_FILE.test(resolved) || DATA_FOLDER.test(inProject);
}

/**
 * `cwd` moves with each `cd`, but the transcript's folder is named after the one that the session began in,
 * with a dash for each other sign. If no folder above `cwd` fits that name, `cwd` is the project.
 */
export function findFolders(cwd: string, transcriptPath = ""): Folders {
  const name = transcriptPath.split(/[/\\]/).at(-2) ?? "";
  const start = cwd.slice(0, name.length);
  const isAbove = /[/\\]/.test(cwd.charAt(name.length)) && start.replace(/[^a-z0-9]/gi, "-") === name;
  return { cwd, project: name && isAbove ? start : cwd };
}
