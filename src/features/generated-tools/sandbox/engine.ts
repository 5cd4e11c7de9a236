import loadQuickJs from "@jitl/quickjs-wasmfile-release-sync/emscripten-module";
import wasm from "./quickjs-metered.wasm";
import { exceeded, type SandboxLimits, Stop } from "./types.ts";

// JavaScript Promise Integration, which workerd has and its types lack.
declare global {
  namespace WebAssembly {
    const Suspending: new (body: () => Promise<number>) => () => number;
    function promising(exported: unknown): (...values: number[]) => Promise<number>;
  }
}

const PAGE_BYTES = 65_536;
const INITIAL_PAGES = 256;
/** The work between two turns of the event loop. */
const SLICE_FUEL = 250_000;

export interface Engine {
  /** Runs a script and every promise job that follows from it. */
  run(script: string): Promise<void>;
  /** The value of an expression as text, or null if that is longer than `maxBytes`. */
  read(expression: string, maxBytes: number): Promise<string | null>;
}

/**
 * Starts a fresh QuickJS. Its Wasm is metered (scripts/meter-wasm.ts): after each slice of fuel it is
 * suspended, even inside a built-in, so that other events run. A limit is thrown through the Wasm frames,
 * where no script can catch it; the instance is then unusable, and is left to the garbage collector.
 * It calls the C exports itself because Wasm cannot be suspended under a wrapper's JavaScript frames.
 */
export async function startEngine(limits: SandboxLimits, signal: AbortSignal): Promise<Engine> {
  const memory = new WebAssembly.Memory({
    initial: INITIAL_PAGES,
    maximum: Math.floor(limits.memoryBytes / PAGE_BYTES),
  });
  let outOfMemory = false;
  memory.grow = (pages): number => {
    // The allocator tries smaller steps after a failure, so only its last attempt counts.
    outOfMemory = true;
    const before = WebAssembly.Memory.prototype.grow.call(memory, pages);
    outOfMemory = false;
    return before;
  };
  const requireMemory = (): void => {
    if (outOfMemory) throw exceeded("memoryBytes", limits);
  };

  let gauge: WebAssembly.Global;
  let fuelUsed = 0;
  async function refuel(): Promise<number> {
    requireMemory();
    fuelUsed += SLICE_FUEL - gauge.value;
    if (fuelUsed > limits.fuel) throw exceeded("fuel", limits);
    await scheduler.wait(0);
    signal.throwIfAborted();
    gauge.value = SLICE_FUEL;
    return 0;
  }

  const options = {
    wasmMemory: memory,
    instantiateWasm(imports: WebAssembly.Imports, ready: (instance: WebAssembly.Instance) => void) {
      const metered = { a: { ...imports.a, i: new WebAssembly.Suspending(refuel) } };
      const instance = new WebAssembly.Instance(wasm, metered);
      gauge = instance.exports.fuel as WebAssembly.Global;
      gauge.value = SLICE_FUEL;
      ready(instance);
      return instance.exports;
    },
  };
  const quickJs = await loadQuickJs(options);

  async function call(name: string, ...values: number[]): Promise<number> {
    // With no strings among its types, cwrap gives the bare export.
    const exported = quickJs.cwrap(name, "number", []);
    try {
      return await WebAssembly.promising(exported)(...values);
    } catch (error) {
      throw error instanceof RangeError ? exceeded("stackBytes", limits) : error;
    } finally {
      requireMemory();
    }
  }

  async function write(text: string): Promise<[pointer: number, length: number]> {
    const bytes = new TextEncoder().encode(`${text}\0`);
    const pointer = await call("malloc", bytes.length);
    new Uint8Array(memory.buffer).set(bytes, pointer);
    return [pointer, bytes.length - 1];
  }

  function bytesAt(pointer: number): Buffer {
    const rest = Buffer.from(memory.buffer, pointer);
    return rest.subarray(0, rest.indexOf(0));
  }

  const runtime = await call("QTS_NewRuntime");
  await call("QTS_RuntimeSetMaxStackSize", runtime, limits.stackBytes);
  const context = await call("QTS_NewContext", runtime, 0);
  const [filename] = await write("tool.ts");
  const jobContext = await call("malloc", 4);

  async function evaluate(script: string): Promise<number> {
    const [pointer, length] = await write(script);
    const value = await call("QTS_Eval", context, pointer, length, filename, 0, 0);
    await call("free", pointer);
    const error = await call("QTS_ResolveException", context, value);
    if (error === 0) return value;
    const dump = bytesAt(await call("QTS_Dump", context, error)).toString("utf8", 0, 500);
    throw new Stop({ status: "tool_error", message: `The code could not be evaluated: ${dump}` });
  }

  return {
    async run(script) {
      await call("QTS_FreeValuePointer", context, await evaluate(script));
      await call("QTS_ExecutePendingJob", runtime, -1, jobContext);
    },
    async read(expression, maxBytes) {
      const value = await evaluate(expression);
      const pointer = await call("QTS_GetString", context, value);
      const bytes = bytesAt(pointer);
      const text = bytes.length > maxBytes ? null : bytes.toString();
      await call("QTS_FreeCString", context, pointer);
      await call("QTS_FreeValuePointer", context, value);
      return text;
    },
  };
}
