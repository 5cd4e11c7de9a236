import { plural } from "../core/text.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../core/time.ts";
import { ask } from "../http/context.ts";
import { Form, Submit } from "./form.tsx";
import { InboxList } from "./inbox.tsx";
import { Layout } from "./layout.tsx";
import { askForPage, definePage, textOf } from "./page.ts";
import { Card, List, Stat, TextArea } from "./parts.tsx";
import { SpendStat } from "./spend.tsx";
import { TaskItem } from "./tasks.tsx";

function formatDuration(ms: number): string {
  if (ms < MINUTE_MS) return `${(ms / SECOND_MS).toFixed(1)} s`;
  return ms < HOUR_MS ? `${Math.round(ms / MINUTE_MS)} min` : `${(ms / HOUR_MS).toFixed(1)} h`;
}

export const homePage = definePage("/", {
  async show(c) {
    const { inbox, tasks, budget, depth, health, isPaused } = await askForPage(c, "homePage", {});
    const { sample, failed, medianMs, slowMs } = health;
    return (
      <Layout>
        {isPaused && <p class="notice warn">Unattended actions are paused: everything waits for a person.</p>}
        <Form intent="ask" class="card">
          <TextArea
            label="Ask Oski"
            name="text"
            rows={2}
            placeholder="What is left on the launch checklist?"
            required
          />
          <Submit label="Ask">
            <small>Admins can read this. So can the team, if it leads to an action.</small>
          </Submit>
        </Form>
        <dl class="stats">
          <SpendStat name="Spent today" spend={budget.today} capUsd={budget.capUsd} />
          <Stat name="Queue" value={depth}>
            open tasks
          </Stat>
          <Stat name="Median time" value={sample ? formatDuration(medianMs) : "–"}>
            {sample ? `95% within ${formatDuration(slowMs)}` : "no task has ended yet"}
          </Stat>
          <Stat name="Failure rate" value={sample ? `${+((100 * failed) / sample).toFixed(1)}%` : "–"}>
            {sample ? `${failed} of the last ${plural(sample, "task")}` : "no task has ended yet"}
          </Stat>
        </dl>
        <Card
          title="Waiting for a decision"
          aside={inbox.next !== null && <a href="/approvals">See all that waits</a>}
        >
          <InboxList {...inbox} empty="Nothing needs you">
            Actions that you may decide appear here.
          </InboxList>
        </Card>
        <Card title="Recent tasks" aside={tasks.length > 0 && <a href="/tasks">See all tasks</a>}>
          <List items={tasks.map((row) => <TaskItem row={row} />)} empty="No tasks yet">
            Ask something above, or mention Oski in Slack.
          </List>
        </Card>
      </Layout>
    );
  },
  forms: {
    async ask(c, form) {
      const task = await ask(c, "createTask", { text: textOf(form, "text") });
      return { next: `/tasks/${task.id}` };
    },
  },
});
