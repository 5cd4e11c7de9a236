import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { Refusal } from "../../core/refusal.ts";
import { foldersUpFrom, PACKAGE_ROOT } from "../../dev/local/package-root.ts";
import { indexTools } from "./tool-index.ts";

export interface InitOptions {
  /** Of the Worker, its database and its bucket. The default is the folder's. */
  name?: string;
  /** Where npm gets oski-edge. The default is a copy of this very package, kept in the project. */
  from?: string;
}

const TEMPLATE_DIR = path.join(import.meta.dirname, "template");
const TEMPLATE_ENDING = ".txt";
const NAME = /^[a-z0-9]([a-z0-9-]{0,52}[a-z0-9])?$/;

/** Makes a project that depends on the package, and overwrites nothing. Returns its name. */
export async function initProject(folder: string, options: InitOptions): Promise<string> {
  const name = options.name ?? nameAfter(folder);
  if (!NAME.test(name)) {
    const rule = "at most 54 lower-case letters, digits and inner hyphens";
    throw new Refusal("invalid_input", `"${name}" cannot name a Worker. Give --name ${rule}.`);
  }
  const files = new Map([
    ...readTemplates(),
    ["instructions.md", readFileSync(path.join(PACKAGE_ROOT, "instructions.md"), "utf8")],
    ["wrangler.toml", describeWorker(name)],
  ]);
  const taken = [...files.keys(), "package.json", "tools"].filter((file) =>
    existsSync(path.join(folder, file)),
  );
  if (taken.length > 0) {
    throw new Refusal(
      "conflict",
      `${folder} already has ${taken.join(", ")}. Choose an empty or new folder.`,
    );
  }
  files.set("package.json", describePackage(name, options.from ?? (await copyPackage(folder))));
  for (const [file, text] of files) {
    mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    writeFileSync(path.join(folder, file), text, { flag: "wx" });
  }
  indexTools(folder);
  return name;
}

function nameAfter(folder: string): string {
  const words = path
    .basename(path.resolve(folder))
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("-") ?? "oski";
}

/** Their ending keeps them from npm, which drops a .gitignore, and from this package's own compiler. */
function readTemplates(): [string, string][] {
  return readdirSync(TEMPLATE_DIR, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(TEMPLATE_ENDING))
    .map((file) => [
      file.slice(0, -TEMPLATE_ENDING.length),
      readFileSync(path.join(TEMPLATE_DIR, file), "utf8"),
    ]);
}

function describeWorker(name: string): string {
  const values = {
    name,
    command: "node node_modules/oski-edge/bin/oski.js build",
    watch_dir: ["src", "tools", "instructions.md"],
    database_name: name,
    bucket_name: `${name}-files`,
    migrations_dir: "node_modules/oski-edge/dist/migrations/d1",
  };
  // The first `name` in the file is the Worker's.
  return Object.entries(values).reduce(
    (text, [key, value]) =>
      text.replace(new RegExp(`^${key} = .*`, "m"), `${key} = ${JSON.stringify(value)}`),
    readFileSync(path.join(PACKAGE_ROOT, "wrangler.toml"), "utf8"),
  );
}

function describePackage(name: string, source: string): string {
  const { engines, dependencies, devDependencies } = JSON.parse(
    readFileSync(path.join(findPackage(), "package.json"), "utf8"),
  );
  const pick = (...names: string[]): object =>
    Object.fromEntries(names.map((one) => [one, dependencies[one] ?? devDependencies[one]]));
  const project = {
    name,
    private: true,
    type: "module",
    engines,
    scripts: { start: "oski start", deploy: "oski deploy", typecheck: "oski index-tools && tsc" },
    dependencies: { "oski-edge": source, ...pick("wrangler", "zod") },
    devDependencies: pick("@cloudflare/workers-types", "@types/node", "typescript"),
  };
  return `${JSON.stringify(project, null, 2)}\n`;
}

/** The project then gets exactly this Oski, whether it came from a checkout, a tarball or git. */
async function copyPackage(folder: string): Promise<string> {
  const vendor = path.resolve(folder, "vendor");
  mkdirSync(vendor, { recursive: true });
  const { stdout } = await promisify(execFile)("npm", ["pack", "--pack-destination", vendor], {
    cwd: findPackage(),
  });
  return `file:vendor/${stdout.trim().split("\n").at(-1)}`;
}

/** The checkout, or the installed package whose dist/ this is. */
function findPackage(): string {
  return foldersUpFrom(PACKAGE_ROOT).find((up) => existsSync(path.join(up, "bin/oski.js"))) ?? PACKAGE_ROOT;
}
