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
