import type { RefusalCode } from "../core/refusal.ts";
import type { ActionView } from "./types.ts";

/** The API's own codes, and those for trouble on the way to it. */
export type ErrorCode =
  RefusalCode | "unreachable" | "bad_response" | "not_released" | "edited" | (string & {});

export class OskiError extends Error {
  override readonly name: string = "OskiError";
  readonly code: ErrorCode;
  /** The HTTP status, if there was an answer. */
  readonly status: number | undefined;

  constructor(code: ErrorCode, message: string, options: ErrorOptions & { status?: number } = {}) {
    super(message, options);
    this.code = code;
    this.status = options.status;
  }
}

/** `guard` did not run its function, because the action was not released. */
export class NotReleasedError extends OskiError {
  override readonly name = "NotReleasedError";
  readonly action: ActionView;

  constructor(action: ActionView) {
    const who = action.decidedBy ? ` by ${action.decidedBy}` : "";
    const why = action.reason ? `: ${action.reason}` : ".";
    super("not_released", `Action ${action.actionId} did not run. It is ${action.state}${who}${why}`);
    this.action = action;
  }
}
