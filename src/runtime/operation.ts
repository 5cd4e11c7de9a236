import type { z } from "zod";
import { type Access, type Actor, hasAccess } from "../core/actor.ts";
import { Refusal } from "../core/refusal.ts";
import { noInput, validate } from "../core/validate.ts";
import type { TeamContext } from "./context.ts";
import { underQuota } from "./quota.ts";
import type { Content, McpTool, Route, Signature, ValueOf } from "./route.ts";

/** Something that can be asked of a team. Slack, the pages, REST, MCP and the CLI are views of these. */
export interface Operation<Schema extends z.ZodType = z.ZodType, Output = unknown> {
  access: Access;
  input: Schema;
  run(team: TeamContext, actor: Actor, input: z.output<Schema>): Output;
  /** New work is refused once the day's stored bytes are spent. Only what is bounded in another way is exempt. */
  quota?: "new work" | "exempt";
  /** A no can only stop something, so it goes on while Slack cannot confirm a person's rights. */
  isNo?: true | ((given: unknown) => boolean);
  /** For a page that holds the button for a no. */
  offersNo?: true;
  /** The states in which a team refuses everything else. */
  keptWhile?: ("suspended" | "importing" | "erasing")[];
  /** A form is refused unless its subject is still at the version that its page showed. A no is never too late. */
  shown?: { subject: string; versionOf(team: TeamContext, input: z.output<Schema>): string };
  mcp?: McpTool;
}

/** An operation that only Oski's own code asks for, such as a page's data. */
export function operation<Schema extends z.ZodType, Output>(
  access: Access,
  input: Schema,
  run: Operation<Schema, Output>["run"],
  traits: Omit<Operation<Schema>, "access" | "input" | "run"> = {},
): Operation<Schema, Output> {
  return { access, input, ...traits, run: underQuota(run, traits.quota) };
}

/** An operation that is also in REST, the OpenAPI document and the client's types. */
export function endpoint<
  At extends Signature,
  Output extends Content,
  Result extends ValueOf<Output> | Promise<ValueOf<Output>>,
  Input extends z.ZodObject = typeof noInput,
  Body extends Content | undefined = undefined,
>(
  route: At,
  summary: string,
  declared: Omit<Operation<Input, Result>, "input"> & {
    input?: Input;
    body?: Body;
    output: Output;
    status?: 202;
  },
): Operation<Input, Result> & Route<At, Input, Output, Body> {
  const input = (declared.input ?? noInput) as Input;
  return { ...declared, route, summary, input, run: underQuota(declared.run, declared.quota) };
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

/** Checks the actor and the input, then runs. There is no other way to an operation. */
export function perform<Schema extends z.ZodType, Output>(
  team: TeamContext,
  actor: Actor,
  operation: Operation<Schema, Output>,
  input: z.input<Schema>,
): Output {
  requireAccess(actor, operation);
  return operation.run(team, actor, validate(operation.input, input) as z.output<Schema>);
}
