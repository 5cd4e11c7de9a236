// Writes the sandbox's engine: the installed QuickJS, with a fuel meter. Workers cannot compile Wasm at
// run time, so the result is committed. With --check, fails if the committed file is not what it builds.
import { readFile, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { meterWasm } from "./meter-wasm.ts";

const source = fileURLToPath(import.meta.resolve("@jitl/quickjs-wasmfile-release-sync/wasm"));
const target = `${import.meta.dirname}/../src/features/generated-tools/sandbox/quickjs-metered.wasm`;
const original = await readFile(source);
// The meter takes over QuickJS's interrupt callback, which this build imports as "i".
const refuel = WebAssembly.Module.imports(Reflect.construct(WebAssembly.Module, [original]))
  .filter(({ kind }) => kind === "function")
  .findIndex(({ name }) => name === "i");
const engine = meterWasm(original, refuel);

if (!process.argv.includes("--check")) {
  await writeFile(target, engine);
} else if (Buffer.compare(engine, await readFile(target)) !== 0) {
  console.error("The sandbox's engine is out of date. Run: npm run build:engine");
  process.exitCode = 1;
}
