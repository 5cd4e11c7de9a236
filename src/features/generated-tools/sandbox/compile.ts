import { z } from "zod";
import { messageOf, Refusal } from "../../../core/refusal.ts";
import { execute } from "./execute.ts";
import { manifestSchema } from "./manifest.ts";
import { type CompiledTool, SANDBOX_LIMITS } from "./types.ts";

export const MAX_SOURCE_BYTES = 32 * 1024;

const MAX_PARSER_READS = 1_000_000;

/**
 * Sucrase runs on the host and backtracks, doubling its work with each level of some nestings. It reads
 * through `charCodeAt`, so a boxed string that counts those calls bounds it.
 */
function limitReads(source: string): string {
  let reads = 0;
  return Object.assign(source, {
    charCodeAt(index: number): number {
      if (++reads > MAX_PARSER_READS) throw new Error("The code is nested too deeply to parse");
      return source.charCodeAt(index);
    },
  });
}

export async function stripTypes(source: string): Promise<string> {
  const { transform } = await import("sucrase");
  try {
    return transform(limitReads(source), {
      transforms: ["typescript", "imports"],
      disableESTransforms: true,
      keepUnusedImports: true,
    }).code;
  } catch (cause) {
    throw new Refusal("invalid_input", `Syntax error: ${messageOf(cause)}`, { cause });
  }
}

/** Sucrase keeps line numbers and turns every kind of import into a call of `require`. */
function refuseImports(source: string, code: string): void {
  const written = source.split("\n");
  const index = code
    .split("\n")
    .findIndex((line, at) => line.includes("require(") && !written[at]?.includes("require("));
  if (index >= 0) throw new Refusal("invalid_input", `A tool cannot import anything (line ${index + 1}).`);
}

/**
 * Turns a tool's TypeScript into code and a manifest, running its top level with no capabilities.
 * Throws a `Refusal` that tells the author what to change.
 */
export async function compileTool(source: string): Promise<CompiledTool> {
  if (Buffer.byteLength(source) > MAX_SOURCE_BYTES) {
    throw new Refusal("too_large", `A tool's source may have at most ${MAX_SOURCE_BYTES} bytes.`);
  }
  const code = await stripTypes(source);
  refuseImports(source, code);
  const limits = { ...SANDBOX_LIMITS, fuel: SANDBOX_LIMITS.fuel / 10, requests: 0 };
  const loaded = await execute({ code, job: null, limits, serve: async () => null });
  if (loaded.status === "host_error") throw new Error(loaded.message, { cause: loaded.cause });
  if (loaded.status !== "ok") throw new Refusal("invalid_input", `The tool did not load. ${loaded.message}`);
  const manifest = manifestSchema.safeParse(loaded.output);
  if (!manifest.success) {
    throw new Refusal(
      "invalid_input",
      `The default export is not valid.\n${z.prettifyError(manifest.error)}`,
    );
  }
  return { code, manifest: manifest.data };
}
