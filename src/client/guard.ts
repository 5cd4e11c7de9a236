import { messageOf } from "../core/refusal.ts";
import { maskSecrets } from "../core/secrets.ts";
import { clip } from "../core/text.ts";
import { NotReleasedError, OskiError } from "./errors.ts";
import type { ActionView, Outcome, Submission, WaitOptions } from "./types.ts";

const NOTE_CHARACTERS = 4000;

export type Guarded = Omit<Submission, "idempotencyKey">;
export type GuardedRun<T> = (approved: ActionView) => T | Promise<T>;

export interface GuardOptions extends WaitOptions {
  /** Called once if a person has to decide. The action has the `approvalUrl`. */
  onPending?: (action: ActionView) => unknown;
  /** Whether the function does what `approved.action` says. By default it does if it has a parameter. */
  followsEdits?: boolean;
}

interface Gate {
  submit(action: Submission): Promise<ActionView>;
  getAction(actionId: string): Promise<ActionView>;
  waitForDecision(actionId: string, options: WaitOptions): Promise<ActionView>;
  cancelAction(actionId: string): Promise<ActionView>;
  recordOutcome(actionId: string, outcome: Outcome): Promise<unknown>;
}

export async function guard<T>(
  gate: Gate,
  action: Guarded,
  run: GuardedRun<T>,
  options: GuardOptions,
): Promise<T> {
  if (Reflect.get(action, "idempotencyKey") !== undefined) {
    // Two calls with one key would both see the same release, and both run.
    throw new OskiError("invalid_input", "guard makes its own idempotencyKey. To choose one, use submit.");
  }
  if (typeof run !== "function") throw new OskiError("invalid_input", "guard needs a function to run.");
  options.signal?.throwIfAborted();
  const { followsEdits = run.length > 0 } = options;
  const submitted = await gate.submit(action);
  const decided = submitted.state === "pending" ? await awaitDecision(gate, submitted, options) : submitted;
  if (decided.state !== "released") throw new NotReleasedError(decided);
  options.signal?.throwIfAborted();

  let result: T;
  try {
    // Any other function would do what was submitted, not what was approved.
    if (decided.version > 1 && !followsEdits) {
      throw new OskiError(
        "edited",
        `Action ${decided.actionId} did not run. A person edited it, and guard's function does not follow edits.`,
      );
    }
    result = await run(decided);
  } catch (error) {
    const notes = clip(maskSecrets(messageOf(error)), NOTE_CHARACTERS);
    await report(gate, decided, { success: false, notes });
    throw error;
  }
  await report(gate, decided, { success: true });
  return result;
}

/** Whoever stops waiting withdraws the action, so that no one approves what nothing will run. */
async function awaitDecision(gate: Gate, pending: ActionView, options: GuardOptions): Promise<ActionView> {
  const { actionId } = pending;
  // Cancelling fails if a decision came at the last moment, and then that decision stands.
  const withdraw = (): Promise<ActionView> =>
    gate.cancelAction(actionId).catch(() => gate.getAction(actionId));
  let action: ActionView;
  try {
    await options.onPending?.(pending);
    action = await gate.waitForDecision(actionId, options);
  } catch (error) {
    await Promise.allSettled([withdraw()]);
    throw error;
  }
  return action.state === "pending" ? withdraw() : action;
}

/** Never throws: the function has run, and an error here would invite the caller to run it again. */
async function report(gate: Gate, { actionId }: ActionView, outcome: Outcome): Promise<void> {
  try {
    await gate.recordOutcome(actionId, outcome);
  } catch (error) {
    process.emitWarning(`Action ${actionId} ran, but its outcome was not recorded. ${messageOf(error)}`, {
      code: "OSKI_OUTCOME_NOT_RECORDED",
      detail: `To record it: oski outcome ${actionId} ${outcome.success}`,
    });
  }
}
