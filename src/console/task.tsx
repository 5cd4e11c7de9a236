/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { FC } from "hono/jsx";
import { isOpenTask } from "../core/states.ts";
import { oneLine, plural } from "../core/text.ts";
import { ask } from "../http/context.ts";
import type { ModelCallRow } from "../model/spend.ts";
import { formatSpend } from "../model/spend-view.ts";
import { ActionItem } from "./action-list.tsx";
import type { Turn } from "./data/tasks.ts";
import { Press } from "./form.tsx";
import { Layout } from "./layout.tsx";
import { askForPage, definePage } from "./page.ts";
import { Byline, Card, Item, List, Time } from "./parts.tsx";
import { TaskBadge } from "./tasks.tsx";
import { Fields } from "./text.tsx";

const ToolCall: FC<Turn["calls"][number]> = ({ name, fields, result }) => (
  <details>
    <summary>
      <b>{name}</b> {oneLine(fields[0]?.text ?? "", 60)}
      {result?.isError && " (failed)"}
      {!result && " (no result yet)"}
    </summary>
    <Fields fields={result ? [...fields, { name: "Result", text: result.text }] : fields} />
  </details>
);

const Step: FC<{ turn: Turn; number: number; reply: string | null }> = ({ turn, number, reply }) => (
  <li>
    <div class="tight">
      <Byline parts={[`Step ${number}`, turn.model]} />
      {turn.text && <p class="prose">{turn.text === reply ? "Gave the answer above." : turn.text}</p>}
      {turn.calls.map((call) => (
        <ToolCall {...call} />
      ))}
    </div>
  </li>
);

function describeUsage({ usage, spend, isUnderWay }: ModelCallRow): string[] {
  if (isUnderWay) return ["under way"];
  if (!usage) return ["tokens not reported, so counted at its worst case"];
  const cached = usage.cacheReadTokens;
  return [
    `${plural(usage.inputTokens + usage.cacheWriteTokens + cached, "token")} in`,
    cached > 0 ? `${cached.toLocaleString("en-US")} cached` : "",
    spend.estimatedUsd > 0 ? "output not reported" : `${usage.outputTokens.toLocaleString("en-US")} out`,
  ];
}

export const taskPage = definePage("/tasks/:id", {
  async show(c, feedback) {
    const { viewer, row, text, reply, turns, calls, actions } = await askForPage(c, "taskPage", {
      id: c.req.param("id") ?? "",
    });
    const isAtWork = row.state === "queued" || row.state === "running" || row.waitingFor === "retry";
    const isLive = isAtWork && c.req.query("still") === undefined;
    if (isLive) c.header("refresh", "2");
    const lead = (
      <div class="row">
        <TaskBadge row={row} />
        <Byline
          parts={[row.requesterName, <Time at={row.createdAt} viewer={viewer} />, formatSpend(row.cost)]}
        />
      </div>
    );
    return (
      <Layout viewer={viewer} section="/tasks" title={`Task ${row.id}`} lead={lead} feedback={feedback}>
        {isLive && (
          <p class="soft">
            This page updates as Oski works. <a href="?still">Stop updating</a>
          </p>
        )}
        <div class="split">
          <div class="stack">
            <Card title="Request">
              <p class="prose">{text}</p>
            </Card>
            {reply && (
              <Card title={row.state === "done" ? "Answer" : "How it ended"}>
                <p class="prose">{reply}</p>
              </Card>
            )}
            {actions.length > 0 && (
              <Card title="Actions">
                <List items={actions.map((action) => <ActionItem row={action} viewer={viewer} />)} />
              </Card>
            )}
            <Card title="Steps">
              <List items={turns.map((turn, index) => <Step turn={turn} number={index + 1} reply={reply} />)}>
                <p class="soft">The model has not answered.</p>
              </List>
            </Card>
            {isOpenTask(row.state) && <Press intent="cancel" label="Stop this task" class="danger" />}
          </div>
          <Card title="Model calls">
            <List
              items={calls.map((call) => (
                <Item title={call.model} parts={[call.purpose, ...describeUsage(call)]}>
                  <small>{formatSpend(call.spend)}</small>
                </Item>
              ))}
            >
              <p class="soft">None, so nothing was spent.</p>
            </List>
          </Card>
        </div>
      </Layout>
    );
  },
  forms: {
    async cancel(c) {
      await ask(c, "cancelTask", { id: c.req.param("id") ?? "" });
      return { done: "You stopped the task." };
    },
  },
});
