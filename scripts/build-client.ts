// Builds the package oski-client in dist-client/. It takes declarations from dist/, so build-package.ts runs first.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { declarePlainly } from "./plain-types.ts";

const FOLDER = "dist-client";
const ENTRY = "src/client/remote.ts";
const INFERRED_TYPES = "src/client/types.ts";

function write(file: string, text: string): void {
  mkdirSync(path.dirname(path.join(FOLDER, file)), { recursive: true });
  writeFileSync(path.join(FOLDER, file), text);
}

const declarationOf = (source: string): string => source.replace(/\.ts$/, ".d.ts");

rmSync(FOLDER, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: [ENTRY],
  outfile: `${FOLDER}/index.js`,
  bundle: true,
  format: "esm",
  platform: "node",
  metafile: true,
});
const library = Object.keys(metafile.inputs).find((file) => file.includes("node_modules/"));
if (library) throw new Error(`The client must need no library, but it loads ${library}.`);

// A set's loop also visits what is added during it.
const sources = new Set([ENTRY]);
for (const source of sources) {
  const text =
    source === INFERRED_TYPES
      ? declarePlainly(source)
      : readFileSync(`dist/${declarationOf(source)}`, "utf8");
  write(declarationOf(source), text.replaceAll('.ts"', '.js"'));
  for (const [, name = ""] of text.matchAll(/(?:from |import\()"([^"]+)"/g)) {
    if (!name.startsWith(".")) {
      throw new Error(
        `The client's types lead to ${name}, through ${[...sources]}. Take them from ${INFERRED_TYPES}.`,
      );
    }
    sources.add(path.posix.join(path.posix.dirname(source), name));
  }
}

const { version, license, type, engines } = JSON.parse(readFileSync("package.json", "utf8"));
const manifest = {
  name: "oski-client",
  version,
  description: "Puts a program's actions through Oski's gate. It has no dependencies.",
  license,
  type,
  engines,
  exports: { ".": { types: `./${declarationOf(ENTRY)}`, default: "./index.js" } },
};
write("package.json", `${JSON.stringify(manifest, null, 2)}\n`);
cpSync("LICENSE", `${FOLDER}/LICENSE`);
cpSync("docs/library.md", `${FOLDER}/README.md`);
