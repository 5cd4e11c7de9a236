import { z } from "zod";
import { type Fetch, guardedFetch } from "../../../agent/guarded-fetch.ts";
import { Refusal } from "../../../core/refusal.ts";
import { execute, type HostRequest } from "./execute.ts";
import {
  type CompiledTool,
  exceeded,
  type RunResult,
  SANDBOX_LIMITS,
  type SandboxFiles,
  type SandboxLimits,
  Stop,
} from "./types.ts";

export interface RunOptions {
  files: SandboxFiles;
  /** The unguarded fetch. The run guards it by the manifest: its hosts, and GET only for a read tool. */
  fetch: Fetch;
  /** Values by name. Only those that the manifest names are used. */
  secrets?: Readonly<Record<string, string>>;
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

/** Runs a tool once, in a fresh engine. Throws only a `Refusal`, before it starts, if a secret is not set. */
export async function runTool(tool: CompiledTool, input: unknown, options: RunOptions): Promise<RunResult> {
  const { hosts, scope, inputSchema } = tool.manifest;
  const { fetch, now, timezone } = options;
  const limits = { ...SANDBOX_LIMITS, ...options.limits };
  const secrets = tool.manifest.secrets.map((secret) => {
    const value = options.secrets?.[secret.name];
    if (typeof value === "string" && value.trim()) return { ...secret, value: value.trim() };
    throw new Refusal("misconfigured", `The secret ${secret.name} is not set.`);
  });
  const checked = z.fromJSONSchema(inputSchema).safeParse(input);
  if (!checked.success) {
    return { status: "invalid_input", message: z.prettifyError(checked.error), sentWrite: false };
  }

  let sentWrite = false;
  const send: Fetch = (url, init) => {
    sentWrite ||= init?.method !== "GET";
    return fetch(url, init);
  };

  async function serve(request: HostRequest, signal: AbortSignal): Promise<unknown> {
    if (request.kind !== "fetch") {
      const value = (await callFiles(options.files, request)) ?? null;
      if (Buffer.byteLength(JSON.stringify(value)) > limits.responseBytes)
        throw exceeded("responseBytes", limits);
      return value;
    }
    const guard = {
      fetch: send,
      hosts,
      secrets,
      signal,
      getOnly: scope === "read",
      maxResponseBytes: limits.responseBytes,
    };
    try {
      const response = await guardedFetch(guard)(request.url, request.init);
      return {
        status: response.status,
        headers: Object.fromEntries(response.headers),
        body: await response.text(),
      };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "forbidden") throw new Stop({ status: "blocked", message: error.message });
      throw error.code === "too_large" ? exceeded("responseBytes", limits) : error;
    }
  }

  const job = { input, now, timezone };
  const outcome = await execute({ code: tool.code, job, limits, signal: options.signal, serve });
  return { ...outcome, sentWrite };
}
