/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { Child } from "hono/jsx";
import { labelOf } from "../core/plain-words.ts";
import type { Refusal } from "../core/refusal.ts";
import { FORM_FIELDS, Hidden, Submit } from "./form.tsx";
import { signInPathFor } from "./guards.ts";
import { BarePage } from "./layout.tsx";
import type { PageContext } from "./page.ts";
import { Input, TextArea } from "./parts.tsx";
import { isMultipart } from "./read-form.ts";

/**
 * Keeps a form whose own page cannot be shown. It goes again with the team, person, version and key
 * that it had, so it can neither land in another workspace nor take effect twice.
 */
export function unsentPage(c: PageContext, fields: URLSearchParams, refusal: Refusal): Child {
  const hidden = [...FORM_FIELDS, ...(fields.get("fixed")?.split(",") ?? [])];
  const typed = [...fields].filter(([name]) => !hidden.includes(name));
  return (
    <BarePage title="That did not go through" problem={refusal.message}>
      <form class="card" method="post" enctype={isMultipart(c) ? "multipart/form-data" : undefined}>
        {refusal.code === "unauthorized" ? (
          <p>
            <a href={signInPathFor(c)} target="_blank" rel="noopener">
              Sign in again
            </a>{" "}
            in another tab, then come back to this one and press <b>Send again</b>.
          </p>
        ) : (
          <p>The form is kept here, so that you can send it again.</p>
        )}
        <Hidden fields={[...fields].filter(([name]) => hidden.includes(name))} />
        {typed.map(([name, value]) => (
          <TextArea label={labelOf(name)} name={name} value={value} rows={value.length > 40 ? 6 : 1} />
        ))}
        {isMultipart(c) && <Input label="Choose the file again" name="file" type="file" required />}
        <Submit label="Send again">
          <a href="/">Go to the console</a>
        </Submit>
      </form>
    </BarePage>
  );
}
