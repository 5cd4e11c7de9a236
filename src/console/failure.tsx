/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import { Refusal } from "../core/refusal.ts";
import { setPageHeaders, signInPathFor } from "./guards.ts";
import { BarePage, SignOut } from "./layout.tsx";
import { type PageContext, render, toRefusal } from "./page.ts";

export function showFailure(error: Error, c: PageContext): Response | Promise<Response> {
  const refusal = toRefusal(c, error);
  if (refusal.code === "unauthorized") return c.redirect(signInPathFor(c), 303);
  return render(
    c,
    <BarePage
      title={refusal.code === "not_found" ? "Not found" : "That did not work"}
      problem={refusal.message}
    >
      <div class="row">
        <a href="/">Go to the console</a>
        <a href="/login">Sign in as someone else</a>
        <SignOut />
      </div>
    </BarePage>,
    refusal,
  );
}

export function showMissingPage(c: PageContext): Response | Promise<Response> {
  setPageHeaders(c);
  return showFailure(new Refusal("not_found", "There is no page at this address."), c);
}
