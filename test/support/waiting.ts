import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";

/** Polls until `check` gives something truthy, other than an empty array, without throwing. Returns it. */
export async function until<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 45_000, what = String(check) } = {},
): Promise<NonNullable<T>> {
  // Made here, so that its stack points at the test.
  const failure = new Error();
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 2; ; pauseMs = Math.min(pauseMs * 1.5, 50)) {
    let last: unknown;
    try {
      const value = await check();
      if (value && !(Array.isArray(value) && value.length === 0)) return value;
      last = value;
    } catch (error) {
      last = error;
    }
    if (performance.now() > deadline) {
      failure.message = `Waited ${timeoutMs} ms for ${what}\nThe last try gave: ${inspect(last)}`;
      throw failure;
    }
    await sleep(pauseMs);
  }
}

/** Holds something until the test lets it go: `model.script = () => held.wait("Done.")`. */
export function gate() {
  const opened = Promise.withResolvers<void>();
  const reached = Promise.withResolvers<void>();
  return {
    /** Resolves when something first waits at the gate. */
    reached: reached.promise,
    opened: opened.promise,
    open: () => opened.resolve(),
    async wait<T>(value?: T) {
      reached.resolve();
      await opened.promise;
      return value as T;
    },
  };
}
