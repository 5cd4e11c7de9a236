import { messageOf } from "../core/refusal.ts";
import { SECOND_MS } from "../core/time.ts";
import type { Usage } from "./prices.ts";

export type ModelFailure =
  | { isTransient: true; why: string; retryAfterMs: number; wasFree?: boolean }
  /** `fix` is for the operator, when the fault is in the set-up and would stop every task. */
  | { isTransient: false; why: string; fix?: string };

/** An answer with an error status, which no service bills. */
export interface HttpRefusal {
  status: number;
  headers: Headers | undefined;
  detail: string | undefined;
  /** The setting that holds the key. */
  keyName: string;
  /** For a fault in the set-up that the provider has recognised. */
  fix?: string;
}

/** Few services have a code for it. */
const TOO_LONG = /prompt is too long|context.(length|window|size)/i;

export function isTooLong({ status, detail = "" }: HttpRefusal): boolean {
  return status < 429 && TOO_LONG.test(detail);
}

function explain(refusal: HttpRefusal): ModelFailure {
  const { status, headers, detail, keyName, fix } = refusal;
  if (!fix && (status >= 500 || [408, 409, 429].includes(status))) {
    const retryAfterMs = (Number(headers?.get("retry-after")) || 0) * SECOND_MS;
    const why =
      status === 429 ? "the model's rate limit was reached" : "the model's service is overloaded or down";
    return { isTransient: true, why: `${why} (${status})`, retryAfterMs, wasFree: true };
  }
  if (status === 401) {
    const fix = `Store the right one: npx wrangler secret put ${keyName}`;
    return { isTransient: false, why: `the model's service refused ${keyName} (401)`, fix };
  }
  const what = isTooLong(refusal)
    ? "the task outgrew the model's context window"
    : "the model's service refused the request";
  return { isTransient: false, why: `${what} (${status}${detail ? `: ${detail}` : ""})`, fix };
}

/** A failed call, whichever provider made it. Without a refusal, the call broke and may have been billed. */
export class ModelError extends Error {
  readonly failure: ModelFailure;
  readonly status: number | undefined;
  /** What a stream had reported before it broke. */
  readonly usageSoFar: Usage | undefined;

  constructor(cause: unknown, refusal?: HttpRefusal, usageSoFar?: Usage) {
    super(messageOf(cause), { cause });
    this.status = refusal?.status;
    this.usageSoFar = usageSoFar;
    this.failure = refusal
      ? explain(refusal)
      : { isTransient: true, why: "the connection to the model broke", retryAfterMs: 0 };
  }
}

/** Undefined for an error that did not come from a model's service. */
export function explainModelError(error: unknown): ModelFailure | undefined {
  return error instanceof ModelError ? error.failure : undefined;
}
