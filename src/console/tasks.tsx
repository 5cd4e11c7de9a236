/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { FC } from "hono/jsx";
import type { TaskState } from "../core/states.ts";
import { formatSpend } from "../model/spend-view.ts";
import type { Viewer } from "./data/page.ts";
import type { TaskRow } from "./data/tasks.ts";
import { Layout } from "./layout.tsx";
import { askForPage, cursorOf, definePage, linkTo } from "./page.ts";
import { Badge, Card, Empty, Item, List, More, Time, type Tone } from "./parts.tsx";

const LOOKS: Record<TaskState, [Tone, string]> = {
  queued: ["plain", "Queued"],
  running: ["plain", "Running"],
  waiting: ["warn", "Waiting"],
  done: ["good", "Done"],
  failed: ["bad", "Failed"],
  cancelled: ["plain", "Cancelled"],
};

export const TaskBadge: FC<{ row: TaskRow }> = ({ row }) => {
  const [tone, label] = LOOKS[row.state];
  return <Badge tone={tone}>{row.waitingFor ? `Awaits ${row.waitingFor}` : label}</Badge>;
};

export const TaskItem: FC<{ row: TaskRow; viewer: Viewer }> = ({ row, viewer }) => (
  <Item
    title={row.title}
    href={`/tasks/${row.id}`}
    parts={[row.requesterName, formatSpend(row.cost), <Time at={row.createdAt} viewer={viewer} />]}
  >
    <TaskBadge row={row} />
  </Item>
);

export const tasksPage = definePage("/tasks", {
  async show(c, feedback) {
    const { viewer, rows, next } = await askForPage(c, "tasksPage", { from: cursorOf(c) });
    const lead = viewer.isAdmin
      ? "The tasks from conversations that you can read, newest first."
      : "What you have asked Oski, newest first.";
    return (
      <Layout viewer={viewer} section="/tasks" feedback={feedback} lead={lead}>
        <Card>
          <List items={rows.map((row) => <TaskItem row={row} viewer={viewer} />)}>
            <Empty title="No tasks here">
              <a href="/">Ask Oski something</a>, or mention it in Slack.
            </Empty>
          </List>
        </Card>
        <More href={next !== null && linkTo("/tasks", { from: next })} label="Older tasks" />
      </Layout>
    );
  },
});
