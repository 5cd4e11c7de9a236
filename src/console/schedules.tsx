import { oneLine, plural } from "../core/text.ts";
import { ask } from "../http/context.ts";
import { Press, withRemovedRow } from "./form.tsx";
import { Layout } from "./layout.tsx";
import { askForPage, definePage, numberOf, textOf } from "./page.ts";
import { Card, Item, List, Time } from "./parts.tsx";

const NAME_LENGTH = 120;

export const schedulesPage = definePage("/schedules", {
  async show(c, feedback) {
    const { schedules } = await askForPage(c, "schedulesPage", {});
    const items = schedules.map(({ number, text, when, owner, nextRunAt, isHeld, failures, mayRemove }) => {
      const next = nextRunAt ? (
        <>
          next at <Time at={nextRunAt} />
        </>
      ) : (
        "no next run"
      );
      return (
        <Item
          title={text}
          parts={[
            `Schedule ${number}`,
            when,
            next,
            owner,
            isHeld && "held while its channel is shared",
            failures > 0 && `${plural(failures, "failure")} in a row`,
          ]}
        >
          {mayRemove && (
            <Press
              intent="remove"
              values={{ number, name: oneLine(text, NAME_LENGTH) }}
              label="Remove"
              of={`schedule ${number}`}
              class="small"
            />
          )}
        </Item>
      );
    });
    return (
      <Layout lead="Tasks that Oski starts by itself.">
        <Card>
          <List items={withRemovedRow(items, schedules, feedback)} empty="Nothing is scheduled">
            <a href="/">Ask Oski</a>, as in “every Monday at 9, summarise TODO.md in #ops”.
          </List>
        </Card>
      </Layout>
    );
  },
  forms: {
    async remove(c, form) {
      const { number } = await ask(c, "unschedule", { number: numberOf(form, "number") });
      const name = oneLine(textOf(form, "name"), NAME_LENGTH);
      return { removed: { number, done: `You removed schedule ${number}: “${name}”` } };
    },
    async restore(c, form) {
      const { number, text } = await ask(c, "restoreSchedule", { number: numberOf(form, "number") });
      return `You restored schedule ${number}: “${oneLine(text, NAME_LENGTH)}”`;
    },
  },
});
