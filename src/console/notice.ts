import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { z } from "zod";
import { MINUTE_MS, SECOND_MS } from "../core/time.ts";
import { readToken, signToken } from "../core/tokens.ts";
import type { App } from "../http/context.ts";
import { cookiePrefixOf } from "./session.ts";

const COOKIE = "oski_notice";
const NOTICE_MS = MINUTE_MS;

const noticeSchema = z.object({
  /** What the person did, in the past tense: someone else may have changed it again since. */
  done: z.string().optional(),
  /** In place of `done`, for a row that the page's `restore` form can bring back. */
  removed: z.object({ number: z.number(), done: z.string() }).optional(),
});
const noticeClaims = z.object({ notice: noticeSchema, path: z.string(), signInId: z.string() });

export type Notice = z.output<typeof noticeSchema>;

/** Ends a form that worked. The notice travels in a signed cookie, so no link can make a page say it. */
export async function redirectWith(c: Context<App>, next: string, notice: Notice): Promise<Response> {
  const claims = { notice, path: new URL(next, c.req.url).pathname, signInId: c.var.caller.visit?.signInId };
  setCookie(c, COOKIE, await signToken(c.var.settings, "notice", claims, NOTICE_MS), {
    prefix: cookiePrefixOf(c),
    httpOnly: true,
    sameSite: "Lax",
    maxAge: NOTICE_MS / SECOND_MS,
  });
  return c.redirect(next, 303);
}

/** Gives it once, to the page that it was meant for. Another tab that reloads itself leaves it alone. */
export async function takeNotice(c: Context<App>): Promise<Notice | undefined> {
  const token = getCookie(c, COOKIE, cookiePrefixOf(c));
  const claims = token && (await readToken(c.var.settings, "notice", token, noticeClaims));
  if (!claims || claims.path !== new URL(c.req.url).pathname) return undefined;
  deleteCookie(c, COOKIE, { prefix: cookiePrefixOf(c) });
  return claims.signInId === c.var.caller.visit?.signInId ? claims.notice : undefined;
}
