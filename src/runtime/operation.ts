import type { z } from "zod";
import { type Access, type Actor, hasAccess, isAgent } from "../core/actor.ts";
import { Refusal } from "../core/refusal.ts";
import { validate } from "../core/validate.ts";
import { admitKey, requireLiveKey } from "../features/keys/live-keys.ts";
import type { TeamContext } from "./context.ts";

/** Something that can be asked of a team. Slack, the pages, REST, MCP and the CLI are views of these. */
export interface Operation<Schema extends z.ZodType = z.ZodType, Output = unknown> {
  access: Access;
  input: Schema;
  run(team: TeamContext, actor: Actor, input: z.output<Schema>): Output;
}

export function operation<Schema extends z.ZodType, Output>(
  access: Access,
  input: Schema,
  run: Operation<Schema, Output>["run"],
): Operation<Schema, Output> {
  return { access, input, run };
}

function describeDenial(actor: Actor, access: Access): string {
  if (actor.kind === "key") return `A key with the scope "${actor.scope}" cannot do that.`;
  return access === "admin" || access === "files"
    ? "Only an admin can do that."
    : "Only a full member can do that.";
}

/** For a view that shows what an operation would, in a form of its own. */
export function requireAccess(actor: Actor, { access }: Pick<Operation, "access">): void {
  if (!hasAccess(actor, access)) throw new Refusal("forbidden", describeDenial(actor, access));
}

function checkAndRun(team: TeamContext, actor: Actor, operation: Operation, given: unknown): unknown {
  requireAccess(actor, operation);
  return operation.run(team, actor, validate(operation.input, given));
}

/** For a request from outside: its key must be live and within its rate, and its input is of no known type. */
export async function performUnchecked(
  team: TeamContext,
  actor: Actor,
  operation: Operation,
  given: unknown,
): Promise<unknown> {
  if (actor.kind === "key") admitKey(team, actor);
  const output = await checkAndRun(team, actor, operation, given);
  // An agent whose key was revoked while it waited must not be told to go ahead.
  if (actor.kind === "key" && isAgent(actor)) requireLiveKey(team, actor);
  return output;
}

/** Checks the actor and the input, then runs. There is no other way to an operation. */
export const perform = checkAndRun as <Schema extends z.ZodType, Output>(
  team: TeamContext,
  actor: Actor,
  operation: Operation<Schema, Output>,
  input: z.input<Schema>,
) => Output;
