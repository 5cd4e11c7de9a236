import type { Manifest } from "./manifest.ts";

export const SANDBOX_LIMITS = {
  /** Steps of the engine, built-ins included. It stands in for CPU time, which a Worker cannot read. */
  fuel: 500_000_000,
  /** The whole engine, of which 6 MiB is its own. At least 16 MiB. Each concurrent run has its own. */
  memoryBytes: 32 * 1024 * 1024,
  stackBytes: 128 * 1024,
  wallMs: 30_000,
  /** File calls and fetches together. */
  requests: 25,
  requestBytes: 256 * 1024,
  /** Of one response body or file result. */
  responseBytes: 1024 * 1024,
  /** Of the result, as JSON. */
  outputBytes: 50_000,
};
export type SandboxLimits = typeof SANDBOX_LIMITS;
type Limit = keyof SandboxLimits;

/** Plain JSON, fit to store. The manifest, not the code, decides what a run may reach. */
export interface CompiledTool {
  /** JavaScript for the sandbox, line for line with the source. */
  code: string;
  manifest: Manifest;
}

/** Each returns a JSON value, or throws a `Refusal`, which the tool may catch. Arguments are type-checked. */
export interface SandboxFiles {
  read(path: string, range: { startLine?: number; maxLines?: number }): Promise<unknown>;
  list(filter: { glob?: string; modifiedSince?: number }): Promise<unknown>;
  search(search: { query: string; glob?: string; maxResults?: number }): Promise<unknown>;
}

/** Every `message` is safe to show, but may hold the tool's own text. */
export type Failure =
  /** The input does not fit the tool's schema. Nothing ran. */
  | { status: "invalid_input"; message: string }
  /** The tool threw, or waits for a promise that nothing can settle. */
  | { status: "tool_error"; message: string }
  /** The tool cannot catch these. */
  | { status: "limit"; limit: Limit; message: string }
  /** It tried a host or method that it is not approved for. That request was not sent. */
  | { status: "blocked"; message: string }
  | { status: "aborted"; message: string }
  /** Not the tool's fault: a file function threw something other than a `Refusal`, or the engine failed. */
  | { status: "host_error"; message: string; cause: unknown };

export type Outcome = { status: "ok"; output: unknown } | Failure;

const LIMIT_TEXT: Record<Limit, string> = {
  fuel: "steps of computation",
  memoryBytes: "bytes of memory",
  stackBytes: "bytes of stack (its recursion is too deep)",
  wallMs: "ms of running time",
  requests: "file calls and fetches",
  requestBytes: "bytes in one request",
  responseBytes: "bytes in one response",
  outputBytes: "bytes of output",
};

/** Ends a run from the host's side. */
export class Stop extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export function exceeded(limit: Limit, limits: SandboxLimits): Stop {
  const message = `The tool passed its limit of ${limits[limit].toLocaleString("en-US")} ${LIMIT_TEXT[limit]}.`;
  return new Stop({ status: "limit", limit, message });
}
