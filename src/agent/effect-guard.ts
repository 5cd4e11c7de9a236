import { Refusal } from "../core/refusal.ts";
import { type Review, review } from "../gate/review.ts";
import { getAction } from "../gate/store.ts";
import type { Preview } from "../gate/tables.ts";
import { strictestVerdict } from "../gate/verdict.ts";
import type { TeamContext } from "../runtime/context.ts";

/** Asks the gate before each effect of one try at an action, and remembers what it said. */
export class EffectGuard {
  /** Why an effect was refused. The runner reads it here, since a tool can swallow or wrap the error. */
  refusal: (Review & { preview?: Preview }) | undefined;
  /** An effect was let through in this try. */
  hasTried = false;
  /** An effect has happened, or cannot be checked. */
  hasActed = false;
  #objection: { reason: string; preview?: Preview } | undefined;
  readonly #team: TeamContext;
  readonly #actionId: string;

  constructor(team: TeamContext, actionId: string) {
    this.#team = team;
    this.#actionId = actionId;
  }

  /** The next effect is refused, and a person decides again. */
  object(reason: string, preview?: Preview): void {
    this.#objection = { reason, preview };
  }

  /** Throws unless the action may go on. */
  checkStart(): void {
    this.refusal ??= this.#findRefusal();
    if (this.refusal) throw new Refusal("conflict", this.refusal.reason);
  }

  /** Throws unless the effect may happen now. Nothing may be awaited between this and the effect. */
  check(): void {
    this.checkStart();
    this.hasTried = true;
  }

  #findRefusal(): EffectGuard["refusal"] {
    const action = getAction(this.#team, this.#actionId);
    // A tool that ignores its signal can still be at work after its time ran out.
    if (action.state !== "running") return { kind: "cancel", reason: `The action is ${action.state}.` };
    const now = review(this.#team, action);
    if (now.kind !== "stay") return now;
    const verdict = strictestVerdict(action.verdict, "supervised");
    const ruling = { level: now.ruling.level, verdict, rule: "changed" } as const;
    return this.#objection && { kind: "hold", ruling, ...this.#objection };
  }
}
