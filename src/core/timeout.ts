/** Unlike `AbortSignal.timeout`, it clears its timer when the work ends. A pending timer keeps an object awake, and billed. */
export async function withTimeout<Result>(
  timeoutMs: number,
  work: (signal: AbortSignal) => Result | Promise<Result>,
): Promise<Result> {
  const timeout = new AbortController();
  const timer = setTimeout(
    () => timeout.abort(new DOMException("It took too long.", "TimeoutError")),
    timeoutMs,
  );
  try {
    return await work(timeout.signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Undefined if the work is late, in which case it goes on. */
export function unlessLate<Result>(timeoutMs: number, work: Promise<Result>): Promise<Result | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(late.resolve, timeoutMs);
  return Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
}
