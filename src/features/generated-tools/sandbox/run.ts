import { z } from "zod";
import { type Fetch, type FetchGuard, guardedFetch } from "../../../agent/guarded-fetch.ts";
import { Refusal } from "../../../core/refusal.ts";
import { execute, type HostRequest } from "./execute.ts";
import {
  type CompiledTool,
  exceeded,
  type Outcome,
  SANDBOX_LIMITS,
  type SandboxFiles,
  type SandboxLimits,
  Stop,
} from "./types.ts";

export interface RunOptions {
  files: SandboxFiles;
  /** The unguarded fetch. The run guards it by the manifest: its hosts, and GET only for a read tool. */
  fetch: Fetch;
  /** Those that the manifest names, with their values. */
  secrets?: FetchGuard["secrets"];
  /** Milliseconds since the epoch. The tool gets it as a Date. */
  now: number;
  timezone: string;
  signal?: AbortSignal;
  limits?: Partial<SandboxLimits>;
}

function callFiles(files: SandboxFiles, request: Exclude<HostRequest, { kind: "fetch" }>): Promise<unknown> {
  if (request.kind === "read") return files.read(request.path, request.options);
  return request.kind === "list" ? files.list(request.options) : files.search(request.options);
}

/** Runs a tool once, in a fresh engine. Never throws. */
export async function runTool(tool: CompiledTool, input: unknown, options: RunOptions): Promise<Outcome> {
  const { hosts, scope, inputSchema } = tool.manifest;
  const { files, fetch, secrets, now, timezone } = options;
  const limits = { ...SANDBOX_LIMITS, ...options.limits };
  const checked = z.fromJSONSchema(inputSchema).safeParse(input);
  if (!checked.success) return { status: "invalid_input", message: z.prettifyError(checked.error) };

  async function serve(request: HostRequest, signal: AbortSignal): Promise<unknown> {
    if (request.kind !== "fetch") {
      const value = (await callFiles(files, request)) ?? null;
      if (Buffer.byteLength(JSON.stringify(value)) > limits.responseBytes)
        throw exceeded("responseBytes", limits);
      return value;
    }
    const guard = { fetch, hosts, secrets, signal, getOnly: scope === "read" };
    try {
      const send = guardedFetch({ ...guard, maxResponseBytes: limits.responseBytes });
      const response = await send(request.url, request.init);
      const headers = Object.fromEntries(response.headers);
      return { status: response.status, headers, body: await response.text() };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "forbidden") throw new Stop({ status: "blocked", message: error.message });
      throw error.code === "too_large" ? exceeded("responseBytes", limits) : error;
    }
  }

  const job = { input, now, timezone };
  return execute({ code: tool.code, job, limits, signal: options.signal, serve });
}
