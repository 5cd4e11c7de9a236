import { Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { FC } from "hono/jsx";
import type { z } from "zod";
import { OPERATOR } from "../core/actor.ts";
import { isSameSecret } from "../core/hash.ts";
import { HOME_TEAM } from "../core/ids.ts";
import { Refusal } from "../core/refusal.ts";
import { HOUR_MS, SECOND_MS } from "../core/time.ts";
import { readToken } from "../core/tokens.ts";
import { loginClaims } from "../features/sign-in/link.ts";
import { type App, ask, type Caller } from "../http/context.ts";
import { Hidden } from "./form.tsx";
import { BarePage, render } from "./layout.tsx";
import { redirectWith } from "./notice.ts";
import type { PageContext } from "./page.ts";
import { Card, Input } from "./parts.tsx";
import { cookiePrefixOf, endSession, readSession, startSession } from "./session.ts";

const WANTED_COOKIE = "oski_wanted";
const WANTED_MS = HOUR_MS / 4;

interface SignIn {
  caller: Caller;
  id: string;
  next: string;
}

/** Parsed as a browser would, which reads `/\host` and `/.//host` as other sites. */
function toLocalPath(next: string): string {
  const url = URL.parse(next, "http://oski.invalid");
  return url?.origin === "http://oski.invalid" && !url.pathname.startsWith("//")
    ? url.pathname + url.search
    : "/";
}

/** A link from `login` in Slack cannot know which page the person was on the way to, so their browser keeps that. */
function keepWantedPage(c: PageContext, next: string): void {
  setCookie(c, WANTED_COOKIE, toLocalPath(next), {
    prefix: cookiePrefixOf(c),
    httpOnly: true,
    sameSite: "Lax",
    maxAge: WANTED_MS / SECOND_MS,
  });
}

function takeWantedPage(c: PageContext): string {
  const wanted = getCookie(c, WANTED_COOKIE, cookiePrefixOf(c));
  if (wanted) deleteCookie(c, WANTED_COOKIE, { prefix: cookiePrefixOf(c) });
  return wanted ?? "/";
}

async function readLink(c: PageContext, token: string): Promise<z.output<typeof loginClaims>> {
  const claims = await readToken(c.var.settings, "login", token, loginClaims);
  if (!claims)
    throw new Refusal("unauthorized", "This link has expired or is not whole. Links last ten minutes.");
  return claims;
}

async function signInByLink(c: PageContext, token: string, once: string | null): Promise<SignIn> {
  const { team, person, next, nonce, madeAt } = await readLink(c, token);
  // A second tap on Continue has the first one's key. Someone else with the link does not.
  const visit = { formKey: once ? `${nonce}:${once}` : undefined };
  const caller: Caller = { teamId: team, principal: { kind: "person", id: person }, visit };
  const hasUsedIt = (await readSession(c))?.visit?.signInId === nonce;
  if (!hasUsedIt) await ask(c, "claimLoginLink", { nonce, madeAt }, caller);
  return { caller, id: nonce, next };
}

async function signInByToken(c: PageContext, form: URLSearchParams): Promise<SignIn> {
  const expected = c.var.settings.OSKI_ADMIN_TOKEN;
  if (!expected || !isSameSecret(form.get("adminToken")?.trim() ?? "", expected))
    throw new Refusal("unauthorized", "That is not the admin token.");
  const [caller, id] = [{ teamId: HOME_TEAM, principal: OPERATOR }, crypto.randomUUID()];
  await ask(c, "signInOperator", { id }, caller);
  return { caller, id, next: form.get("next") ?? "/" };
}

const Ways: FC<{ next?: string | null; problem?: string }> = ({ next, problem }) => (
  <BarePage title="Sign in to Oski" problem={problem}>
    <Card title="From Slack">
      <p>
        Say <b>login</b> to Oski, or press <b>Open in browser</b> on an approval. You get a private link that
        signs you in.
        {next &&
          next !== "/" &&
          " Open it in this browser, and it brings you to the page that you asked for."}
      </p>
    </Card>
    <Card title="As the operator">
      <form class="stack" method="post" action="/login">
        <Hidden fields={[["next", next ?? "/"]]} />
        <Input
          label="Admin token"
          name="adminToken"
          type="password"
          hint="The value of OSKI_ADMIN_TOKEN."
          required
        />
        <button class="primary" type="submit">
          Sign in
        </button>
      </form>
    </Card>
  </BarePage>
);

const Closed: FC = () => (
  <BarePage title="Sign in to Oski" problem="No one can sign in, because OSKI_SECRET_KEY is not set.">
    <Card title="For the operator">
      <p>
        <code>oski deploy</code> and <code>oski start</code> make the key. Under <code>wrangler dev</code>,
        set it to a long random text in <code>.dev.vars</code>.
      </p>
    </Card>
  </BarePage>
);

/** Link previews and mail scanners fetch links, so only this button uses one up. */
const Continue: FC<{ token: string }> = ({ token }) => (
  <BarePage title="Sign in to Oski">
    <form class="card" method="post" action="/login">
      <p>This link signs you in as the Slack member who asked for it. It works once.</p>
      <Hidden fields={Object.entries({ token, once: crypto.randomUUID() })} />
      <button class="primary" type="submit" autofocus>
        Continue
      </button>
    </form>
  </BarePage>
);

function offerAgain(c: PageContext, error: unknown, next?: string | null): Promise<Response> {
  if (!(error instanceof Refusal) || error.code !== "unauthorized") throw error;
  return render(c, <Ways next={next} problem={error.message} />, error);
}

export const loginRoutes = new Hono<App>()
  .get("/login", (c) => {
    const { token, next } = c.req.query();
    if (!c.var.settings.OSKI_SECRET_KEY) return render(c, <Closed />);
    if (!token && next) keepWantedPage(c, next);
    if (!token) return render(c, <Ways next={next} />);
    return readLink(c, token).then(
      () => render(c, <Continue token={token} />),
      (error) => offerAgain(c, error),
    );
  })
  .post("/login", async (c) => {
    const form = new URLSearchParams(await c.req.text());
    const token = form.get("token");
    try {
      const { caller, id, next } = await (token
        ? signInByLink(c, token, form.get("once"))
        : signInByToken(c, form));
      await startSession(c, caller, id);
      const wanted = takeWantedPage(c);
      return await redirectWith(c, toLocalPath(token && next === "/" ? wanted : next), {});
    } catch (error) {
      return offerAgain(c, error, form.get("next"));
    }
  })
  .post("/logout", async (c) => {
    await endSession(c);
    return c.redirect("/login", 303);
  });
