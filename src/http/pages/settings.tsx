/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { Preferences } from "../../core/api/team.ts";
import { ask } from "../context.ts";
import { Form } from "./form.tsx";
import { Layout } from "./layout.tsx";
import { definePage, textOf } from "./page.ts";
import { Input } from "./parts.tsx";

const FIELDS: [name: keyof Preferences, label: string, hint: string][] = [
  ["channel", "Channel", "The id of the Slack channel for scheduled results and outside agents' approvals."],
  ["approvers", "Approvers", "Slack user ids, with commas between. With none, every full member approves."],
  ["timezone", "Time zone", "Such as Europe/Berlin. It sets the budget's day and the times on these pages."],
  ["dailyUsdCap", "Daily cap in dollars", "Up to the operator's cap."],
  ["roles", "Roles", "What outside agents' work can be routed to, with commas between."],
];

function toText(value: Preferences[keyof Preferences]): string {
  return [value ?? []].flat().join(", ");
}

function readPreferences(form: URLSearchParams): Preferences {
  const text = (name: keyof Preferences): string | null => textOf(form, name).trim() || null;
  const list = (name: keyof Preferences): string[] | null =>
    text(name)
      ?.split(/\s*,\s*/)
      .filter(Boolean) ?? null;
  const cap = text("dailyUsdCap");
  return {
    channel: text("channel"),
    approvers: list("approvers"),
    timezone: text("timezone"),
    dailyUsdCap: cap === null ? null : Number(cap.replace(/^\$/, "")),
    roles: list("roles"),
  };
}

export const settingsPage = definePage("/settings", {
  async show(c, feedback) {
    const { viewer, applied, own } = await ask(c, "settingsPage", {});
    return (
      <Layout
        viewer={viewer}
        section="/settings"
        feedback={feedback}
        lead="The team's own settings. An empty field follows the deployment."
      >
        <Form intent="save" class="card">
          {FIELDS.map(([name, label, hint]) => (
            <Input
              name={name}
              label={label}
              hint={hint}
              value={feedback.typed?.get(name) ?? toText(own[name])}
              placeholder={toText(applied[name])}
            />
          ))}
          <div class="row">
            <button class="primary" type="submit">
              Save
            </button>
          </div>
        </Form>
      </Layout>
    );
  },
  forms: {
    async save(c, form) {
      await ask(c, "changeSettings", readPreferences(form));
      return { done: "You saved the settings." };
    },
  },
});
