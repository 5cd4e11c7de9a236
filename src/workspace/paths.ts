import { Refusal } from "../core/refusal.ts";

// An R2 key holds 1,024 bytes, and the team's prefix needs some of them.
const MAX_PATH_BYTES = 900;

function segmentsOf(path: string): string[] {
  return path
    .normalize("NFC")
    .split("/")
    .filter((segment) => segment !== "" && segment !== ".");
}

function faultOf(path: string): string | null {
  if (path === "") return "The path is empty: name a file.";
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) return `A path may be at most ${MAX_PATH_BYTES} bytes long.`;
  if (/\p{Cc}/u.test(path) || !path.isWellFormed())
    return "A path may not hold control or broken characters.";
  if (path.split(/[/\\]/).includes("..")) return 'A path may not hold "..": give it from the top folder.';
  return null;
}

/** The one spelling of a path: NFC, with no leading, doubled or "." segments. */
export function normalizePath(path: string): string {
  const normal = segmentsOf(path).join("/");
  const fault = faultOf(normal);
  if (fault) throw new Refusal("invalid_input", fault);
  return normal;
}

/** As a path is spelt. The top is empty. */
export function normalizeFolder(folder: string): string {
  return segmentsOf(folder).length === 0 ? "" : normalizePath(folder);
}

/** False for keys that other tools leave in a bucket and no path can name, such as folder markers. */
export function isFilePath(path: string): boolean {
  const normal = path.normalize("NFC");
  return segmentsOf(path).join("/") === normal && faultOf(normal) === null;
}

/** For a change. It is the same whether or not the file exists. */
export function closedFolder(): Refusal {
  return new Refusal("forbidden", "Only those who may read a restricted folder can change what is in it.");
}

/** The folders that tools may use. */
export class Roots {
  readonly #folders: string[];

  constructor(typed: string[]) {
    this.#folders = typed
      .map((root) => root.trim())
      .filter((root) => root !== "")
      .map((root) => [...segmentsOf(root), ""].join("/"));
  }

  has(path: string): boolean {
    const normal = `${path.normalize("NFC")}/`;
    return this.#folders.some((folder) => normal.startsWith(folder));
  }

  /** Whether a root lies somewhere below this folder. */
  liesBelow(folder: string): boolean {
    const normal = `${folder.normalize("NFC")}/`;
    return this.#folders.some((root) => root.startsWith(normal));
  }

  requireAny(): void {
    if (this.#folders.length > 0) return;
    throw new Refusal(
      "forbidden",
      'No folder is open to tools. The operator can set OSKI_WORKSPACE_ROOTS, to "/" for all uploaded files.',
    );
  }

  /** The normalised path. The refusal is the same whether or not the file exists. */
  admit(path: string): string {
    this.requireAny();
    const normal = normalizePath(path);
    if (this.has(normal)) return normal;
    throw new Refusal(
      "forbidden",
      `That path is outside the folders open to tools: ${this.#folders.join(", ")}`,
    );
  }
}
