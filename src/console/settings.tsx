import type { Preferences, PreferencesChange } from "../features/settings/schemas.ts";
import { splitPeople } from "../features/settings/typed-values.ts";
import { ask } from "../http/context.ts";
import { Form, Submit } from "./form.tsx";
import { Layout } from "./layout.tsx";
import { askForPage, definePage } from "./page.ts";
import { Input } from "./parts.tsx";

const FIELDS: [name: keyof Preferences, label: string, hint: string][] = [
  ["channel", "Channel", "Its name, link or id. Scheduled results and outside agents' approvals go there."],
  ["approvers", "Approvers", "Slack member ids, with commas between. With none, every full member approves."],
  ["timezone", "Time zone", "Such as Europe/Berlin. It sets the budget's day and the times on these pages."],
  ["dailyUsdCap", "Daily cap in dollars", "Up to the operator's cap."],
  ["roles", "Roles", "What outside agents' work can be routed to, with commas between."],
];

function toText(value: Preferences[keyof Preferences]): string {
  return [value ?? []].flat().join(", ");
}

/** The form's version is the team's own settings, as the page showed them. */
function shownIn(form: URLSearchParams): Preferences {
  return JSON.parse(form.get("version") ?? "{}");
}

/** Undefined for a field that the person left alone, which must not undo someone else's change. */
function typedIn(form: URLSearchParams, name: keyof Preferences): string | undefined {
  const text = form.get(name) ?? undefined;
  return text === toText(shownIn(form)[name]) ? undefined : text;
}

function readChange(form: URLSearchParams): PreferencesChange {
  const text = (name: keyof Preferences): string | null | undefined => {
    const typed = typedIn(form, name)?.trim();
    return typed === "" ? null : typed;
  };
  const list = (name: keyof Preferences, split: (text: string) => string[]): string[] | null | undefined => {
    const typed = text(name);
    return typeof typed === "string" ? split(typed) : typed;
  };
  return {
    channel: text("channel"),
    approvers: list("approvers", splitPeople),
    timezone: text("timezone"),
    dailyUsdCap: text("dailyUsdCap"),
    roles: list("roles", (typed) => typed.split(/\s*,\s*/).filter(Boolean)),
  };
}

export const settingsPage = definePage("/settings", {
  async show(c, { typed: form }) {
    const { applied, own } = await askForPage(c, "settingsPage", {});
    return (
      <Layout lead="The team's own settings. An empty field follows the deployment.">
        <Form intent="save" version={JSON.stringify(own)} class="card">
          {FIELDS.map(([name, label, hint]) => {
            const [typed, current] = [form && typedIn(form, name), toText(own[name])];
            const isContested = form && typed !== undefined && toText(shownIn(form)[name]) !== current;
            return (
              <div class="tight">
                <Input
                  name={name}
                  label={label}
                  hint={hint}
                  value={typed ?? current}
                  placeholder={toText(applied[name])}
                />
                {isContested && (
                  <p class="notice warn">
                    {current
                      ? `Someone has since set this to ${current}.`
                      : "Someone has since emptied this."}
                  </p>
                )}
              </div>
            );
          })}
          <Submit label="Save" />
        </Form>
      </Layout>
    );
  },
  forms: {
    async save(c, form) {
      const change = readChange(form);
      if (Object.values(change).every((value) => value === undefined)) return "Nothing was changed.";
      await ask(c, "changeShownSettings", { change, shown: shownIn(form) });
      return "You saved the settings.";
    },
  },
});
