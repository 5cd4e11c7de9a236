import type { Context } from "hono";
import type { Viewer } from "../console/data/page.ts";
import type { Principal } from "../core/actor.ts";
import { Refusal } from "../core/refusal.ts";
import type { Settings } from "../core/settings.ts";
import type { Visit } from "../features/sign-in/form-once.ts";
import type { Env, InputOf, OperationName, OutputOf, TeamApi } from "../team/protocol.ts";

/** Who is asking, and of which team. */
export interface Caller {
  teamId: string;
  principal: Principal;
  /** Set by the pages. */
  visit?: Visit;
}

export interface App {
  Bindings: Env;
  /** `caller` is set behind a route's authentication, and `viewer` once a page has its data. */
  Variables: { settings: Settings; caller: Caller; viewer: Viewer };
}

export function originOf(c: Context<App>): string {
  return new URL(c.req.url).origin;
}

/** For input that the operation has yet to validate. A refusal is thrown again on this side of the RPC. */
export async function askUnchecked(
  c: Context<App>,
  name: OperationName,
  input: unknown,
  caller = c.var.caller,
): Promise<unknown> {
  const outcome = await teamStub(c.env, c.var.settings, caller.teamId).perform(
    caller.principal,
    name,
    input,
    originOf(c),
    caller.visit,
  );
  if (!outcome.ok) throw new Refusal(outcome.code, outcome.message, outcome);
  return outcome.value;
}

/** Performs an operation in the caller's team. */
export const ask = askUnchecked as <Name extends OperationName>(
  c: Context<App>,
  name: Name,
  input: InputOf<Name>,
  caller?: Caller,
) => Promise<OutputOf<Name>>;

/**
 * The only way to a team's object. An object is made near its first caller and never moves. That caller may
 * be a cron trigger, which runs anywhere, even where the model's provider refuses to serve.
 */
export function teamStub(env: Env, settings: Settings, teamId: string): TeamApi {
  return env.TEAM.getByName(teamId, { locationHint: settings.OSKI_LOCATION_HINT });
}
