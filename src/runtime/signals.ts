/** Wakes whoever waits for a task or an action to change. It holds no state: waiters read the row again. */
export class Signals {
  readonly #listeners = new Map<string, Set<() => void>>();

  notify(id: string): void {
    // Deferred, so that no listener runs inside the transaction that made the change.
    for (const listener of this.#listeners.get(id) ?? []) queueMicrotask(listener);
  }

  /** Returns the function that stops listening. */
  listen(id: string, listener: () => void): () => void {
    const listeners = this.#listeners.get(id) ?? new Set();
    this.#listeners.set(id, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(id);
    };
  }

  /** Resolves when `isReady` holds or the time is up, whichever is first. */
  async until(id: string, isReady: () => boolean, timeoutMs: number): Promise<void> {
    if (timeoutMs <= 0 || isReady()) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, timeoutMs);
    const stop = this.listen(id, () => isReady() && resolve());
    await promise;
    clearTimeout(timer);
    stop();
  }
}
