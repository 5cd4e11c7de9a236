/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import { describeWaiting } from "../gate/describe-waiting.ts";
import { ActionItem } from "./action-list.tsx";
import { Layout } from "./layout.tsx";
import { askForPage, cursorOf, definePage, linkTo } from "./page.ts";
import { Card, Empty, List, More } from "./parts.tsx";

const VIEWS = [
  {
    view: "pending",
    tab: "Waiting",
    empty: "Actions that you may decide, or asked for, wait here.",
  },
  {
    view: "unknown",
    tab: "To check",
    empty: "An action that was cut off waits here until someone says whether it happened.",
  },
  { view: "all", tab: "History", empty: "Every action appears here, also those that ran unattended." },
] as const;

export const inboxPage = definePage("/approvals", {
  async show(c, feedback) {
    const { view, empty } = VIEWS.find((known) => known.view === c.req.query("view")) ?? VIEWS[0];
    const { viewer, rows, next, counts } = await askForPage(c, "inboxPage", { view, from: cursorOf(c) });
    return (
      <Layout viewer={viewer} section="/approvals" feedback={feedback}>
        <nav class="row" aria-label="Which actions">
          {VIEWS.map((other) => (
            <a
              href={linkTo("/approvals", { view: other.view })}
              aria-current={other.view === view ? "true" : undefined}
            >
              {other.tab}
            </a>
          ))}
        </nav>
        <Card>
          {counts && counts.forYou + counts.forOthers > 0 && <p>{describeWaiting(counts)}</p>}
          <List items={rows.map((row) => <ActionItem row={row} viewer={viewer} />)}>
            <Empty title="Nothing here">{empty}</Empty>
          </List>
        </Card>
        <More href={next !== null && linkTo("/approvals", { view, from: next })} label="More actions" />
      </Layout>
    );
  },
});
