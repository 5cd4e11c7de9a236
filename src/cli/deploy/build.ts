import { existsSync } from "node:fs";
import path from "node:path";
import { Refusal } from "../../core/refusal.ts";
import { BUILT_MAIN, buildModules } from "../../dev/local/build.ts";
import { PACKAGE_ROOT } from "../../dev/local/package-root.ts";
import { indexTools } from "./tool-index.ts";

/** Builds a project or a checkout. Returns the main module's path within it. */
export async function buildProject(project: string): Promise<string> {
  if (!existsSync(path.join(project, "src/index.ts"))) {
    throw new Refusal("not_found", `There is no src/index.ts in ${project}. Run this in a project's folder.`);
  }
  // A checkout lists its tools by hand.
  if (project !== PACKAGE_ROOT) indexTools(project);
  await buildModules({ project, outDir: path.join(project, path.dirname(BUILT_MAIN)) });
  return BUILT_MAIN;
}
