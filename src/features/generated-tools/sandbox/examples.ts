import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Fetch } from "../../../agent/guarded-fetch.ts";
import { Refusal } from "../../../core/refusal.ts";
import { runTool } from "./run.ts";
import type { CompiledTool, SandboxFiles } from "./types.ts";

export const EXAMPLE_TIME = "2026-01-15T12:00:00.000Z";

export const exampleSchema = z.strictObject({
  input: z.record(z.string(), z.json()),
  expected: z.json(),
  /** What the file functions return: `read` by path, `search` by query, `list` for any filter. */
  files: z
    .strictObject({
      read: z.record(z.string(), z.json()),
      search: z.record(z.string(), z.json()),
      list: z.json(),
    })
    .partial()
    .optional(),
  /** Matched by method and whole URL. A body that is not a string is sent as JSON. */
  responses: z
    .array(
      z.strictObject({
        url: z.url(),
        method: z.string().optional(),
        status: z.int().min(200).max(599).optional(),
        headers: z.record(z.string(), z.string()).optional(),
        body: z.json().optional(),
      }),
    )
    .optional(),
});
export type Example = z.infer<typeof exampleSchema>;

export interface ExampleResult {
  example: Example;
  /** What the tool returned, if it finished. */
  actual?: unknown;
  /** Why it did not pass, for a reviewer or for the model that repairs the tool. */
  problem?: string;
  /** Each request that it made, as "METHOD url". */
  requests: string[];
}

function cannedFiles({ files = {} }: Example): SandboxFiles {
  const give = async (value: unknown, name: string): Promise<unknown> => {
    if (value === undefined) throw new Refusal("not_found", `The example has no files.${name}.`);
    return value;
  };
  return {
    read: (path) => give(files.read?.[path], `read["${path}"]`),
    list: () => give(files.list, "list"),
    search: ({ query }) => give(files.search?.[query], `search["${query}"]`),
  };
}

function cannedFetch({ responses = [] }: Example, requests: string[]): Fetch {
  return async (url, init) => {
    const request = `${init?.method} ${url}`;
    requests.push(request);
    const canned = responses.find(
      (each) => `${each.method?.toUpperCase() ?? "GET"} ${new URL(each.url)}` === request,
    );
    if (!canned) throw new Error(`the example has no response for ${request}`);
    const { body, status, headers } = canned;
    return new Response(typeof body === "string" ? body : JSON.stringify(body), { status, headers });
  };
}

function mismatchOf({ expected }: Example, actual: unknown): string | undefined {
  if (isDeepStrictEqual(actual, expected)) return undefined;
  return `Expected ${JSON.stringify(expected)}, but got ${JSON.stringify(actual)}.`;
}

/** Runs each example in turn, with no network, workspace or secrets, at `EXAMPLE_TIME` in UTC. */
export async function runExamples(
  tool: CompiledTool,
  examples: readonly Example[],
  signal?: AbortSignal,
): Promise<ExampleResult[]> {
  const results: ExampleResult[] = [];
  for (const example of examples) {
    const requests: string[] = [];
    const result = await runTool(tool, example.input, {
      files: cannedFiles(example),
      fetch: cannedFetch(example, requests),
      now: Date.parse(EXAMPLE_TIME),
      timezone: "UTC",
      signal,
    });
    const actual = result.status === "ok" ? result.output : undefined;
    const problem = result.status === "ok" ? mismatchOf(example, actual) : result.message;
    results.push({ example, requests, actual, problem });
  }
  return results;
}
