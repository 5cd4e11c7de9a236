import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { z } from "zod";
import { OPERATOR } from "../core/actor.ts";
import { sha256 } from "../core/hash.ts";
import type { Settings } from "../core/settings.ts";
import { HOUR_MS, SECOND_MS } from "../core/time.ts";
import { keyFor, readToken, signToken } from "../core/tokens.ts";
import { type App, type Caller, originOf, teamStub } from "../http/context.ts";

const COOKIE = "oski_session";
const SESSION_MS = 12 * HOUR_MS;

/** It says who someone is, and nothing of their rights, which the team's object looks up on each use. */
const sessionClaims = z.union([
  z.object({ id: z.string(), team: z.string(), person: z.string() }),
  z.object({ id: z.string(), team: z.string(), tokenMark: z.string() }),
]);

/** Ties a session to the admin token that opened it. Keyed, so the cookie is no help in guessing the token. */
function markOfAdminToken(settings: Settings): string {
  return sha256(`${settings.OSKI_ADMIN_TOKEN}:${keyFor(settings, "admin-token")}`);
}

/** Over HTTPS, `__Host-` keeps a sibling subdomain from planting a session. Plain HTTP cannot have it. */
export function cookiePrefixOf(c: Context<App>): "host" | undefined {
  return originOf(c).startsWith("https:") ? "host" : undefined;
}

export async function startSession(
  c: Context<App>,
  { teamId, principal }: Caller,
  id: string,
): Promise<void> {
  const { settings } = c.var;
  // Its cookie is about to be replaced, after which no one could sign it out.
  const earlier = await readSession(c);
  if (earlier?.visit?.signInId && earlier.visit.signInId !== id)
    await teamStub(c.env, settings, earlier.teamId).signOut(earlier.visit.signInId);
  const who =
    principal.kind === "person" ? { person: principal.id } : { tokenMark: markOfAdminToken(settings) };
  setCookie(c, COOKIE, await signToken(settings, "session", { id, team: teamId, ...who }, SESSION_MS), {
    prefix: cookiePrefixOf(c),
    httpOnly: true,
    // Strict would leave it out when a link is followed from Slack.
    sameSite: "Lax",
    maxAge: SESSION_MS / SECOND_MS,
  });
  c.set("caller", { teamId, principal, visit: { signInId: id } });
}

/** The cookie goes last: if the team cannot be reached, the person must be able to try again. */
export async function endSession(c: Context<App>): Promise<void> {
  const caller = await readSession(c);
  if (caller?.visit?.signInId)
    await teamStub(c.env, c.var.settings, caller.teamId).signOut(caller.visit.signInId, caller.principal.id);
  deleteCookie(c, COOKIE, { prefix: cookiePrefixOf(c) });
}

/** Whether the sign-in has been ended is for the team's object to say, in the call that the page makes anyway. */
export async function readSession(c: Context<App>): Promise<Caller | undefined> {
  const { settings } = c.var;
  const token = getCookie(c, COOKIE, cookiePrefixOf(c));
  const claims = token && (await readToken(settings, "session", token, sessionClaims));
  if (!claims) return undefined;
  const signIn = { teamId: claims.team, visit: { signInId: claims.id } };
  if ("person" in claims) return { ...signIn, principal: { kind: "person", id: claims.person } };
  return claims.tokenMark === markOfAdminToken(settings) ? { ...signIn, principal: OPERATOR } : undefined;
}
