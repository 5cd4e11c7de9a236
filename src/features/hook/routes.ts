import type { Context } from "hono";
import { validate } from "../../core/validate.ts";
import { type App, ask } from "../../http/context.ts";
import { parseJson } from "../../http/json.ts";
import { classifyCall } from "./classify.ts";
import { answer, idempotencyKeyOf, toAnswer, toOutcome, toSubmission } from "./exchange.ts";
import { readShell } from "./read-shell.ts";
import { type HookAnswer, hookEvent, hookQuery } from "./schemas.ts";

/** An empty answer leaves the call to Claude Code's own permissions. */
export async function answerHook(c: Context<App>): Promise<HookAnswer> {
  const { wait } = validate(hookQuery, c.req.query());
  const event = validate(hookEvent, parseJson(await c.req.text()));
  const kind = classifyCall(event, readShell);
  if (!kind) return {};
  if (event.hook_event_name !== "PreToolUse") {
    await ask(c, "reportCall", {
      ...toOutcome(event, kind),
      idempotencyKey: idempotencyKeyOf(event),
      wasInterrupted: event.is_interrupt,
    });
    return {};
  }
  const submission = toSubmission(event, kind);
  if (!submission) {
    return answer(
      "deny",
      "this call is longer than the 100,000 characters that the gate takes. Split it up.",
    );
  }
  return toAnswer(await ask(c, "holdCall", { submission, waitSeconds: wait }));
}
