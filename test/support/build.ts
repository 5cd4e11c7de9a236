import { mkdtemp } from "node:fs/promises";
import path from "node:path";
import { type Bundle, bundleWorker } from "../../src/dev/local/bundle.ts";
import { startRuntime } from "../../src/dev/local/runtime.ts";

export interface Build {
  bundle: Bundle;
  /** State with every migration applied. Copying it is quicker than migrating. */
  stateTemplate: string;
}

export const ROOT = path.join(import.meta.dirname, "../..");

/** Builds an entry, given from the project's root, into a new folder under `parent`. */
export async function buildWorker(
  parent: string,
  entry = "test/support/worker.ts",
  root = ROOT,
): Promise<Build> {
  const directory = await mkdtemp(path.join(parent, "build-"));
  const bundle = await bundleWorker({
    config: path.join(root, "wrangler.toml"),
    entry: path.resolve(root, entry),
    outDir: path.join(directory, "bundle"),
  });
  const stateTemplate = path.join(directory, "state");
  const runtime = await startRuntime({ bundle, stateDir: stateTemplate });
  await runtime.stop();
  return { bundle, stateTemplate };
}
