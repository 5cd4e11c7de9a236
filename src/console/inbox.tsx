import type { FC, PropsWithChildren } from "hono/jsx";
import type { ActionState } from "../core/states.ts";
import { describeWaiting } from "../gate/describe-waiting.ts";
import type { ActionRow, Inbox } from "./data/actions.ts";
import { Layout } from "./layout.tsx";
import { askForPage, cursorOf, definePage, linkTo } from "./page.ts";
import { Badge, Card, Item, List, More, Time, type Tone } from "./parts.tsx";

const LOOKS: Record<ActionState, [Tone, string]> = {
  pending: ["warn", "Needs approval"],
  released: ["good", "Approved"],
  running: ["plain", "Running"],
  succeeded: ["good", "Done"],
  failed: ["bad", "Failed"],
  unknown: ["warn", "Outcome unknown"],
  rejected: ["bad", "Rejected"],
  expired: ["plain", "Expired"],
  cancelled: ["plain", "Cancelled"],
};

function lookOf({ state, verdict, undoneBy, markedWrongBy }: ActionRow): [Tone, string] {
  if (undoneBy) return ["plain", "Undone"];
  if (markedWrongBy) return ["bad", "Marked wrong"];
  if (state === "pending" && verdict === "escalate") return ["bad", "Escalated"];
  if (state === "released" && verdict === "auto") return ["good", "Allowed"];
  return LOOKS[state];
}

export const ActionBadge: FC<{ row: ActionRow }> = ({ row }) => {
  const [tone, label] = lookOf(row);
  return <Badge tone={tone}>{label}</Badge>;
};

export const ActionItem: FC<{ row: ActionRow }> = ({ row }) => (
  <Item
    title={row.summary}
    href={`/approvals/${row.id}`}
    parts={[row.requester, row.category, row.level, <Time at={row.createdAt} />]}
  >
    <ActionBadge row={row} />
  </Item>
);

export const InboxList: FC<PropsWithChildren<Inbox & { empty: string }>> = ({
  rows,
  counts,
  empty,
  children,
}) => (
  <>
    {counts && counts.forYou + counts.forOthers > 0 && <p>{describeWaiting(counts)}</p>}
    <List items={rows.map((row) => <ActionItem row={row} />)} empty={empty}>
      {children}
    </List>
  </>
);

const VIEWS = [
  { view: "pending", tab: "Waiting", empty: "Actions that you may decide, or asked for, wait here." },
  {
    view: "unknown",
    tab: "To check",
    empty: "An action that was cut off waits here until someone says whether it happened.",
  },
  { view: "all", tab: "History", empty: "Every action appears here, also those that ran unattended." },
] as const;

export const inboxPage = definePage("/approvals", {
  async show(c) {
    const { view, empty } = VIEWS.find((known) => known.view === c.req.query("view")) ?? VIEWS[0];
    const inbox = await askForPage(c, "inboxPage", { view, from: cursorOf(c) });
    return (
      <Layout>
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
          <InboxList {...inbox} empty="Nothing here">
            {empty}
          </InboxList>
        </Card>
        <More
          href={inbox.next !== null && linkTo("/approvals", { view, from: inbox.next })}
          label="More actions"
        />
      </Layout>
    );
  },
});
