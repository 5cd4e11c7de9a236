import { and, asc, desc, eq, getTableColumns, gt, inArray, type SQL, sql } from "drizzle-orm";
import { Refusal } from "../core/refusal.ts";
import type { ActionState } from "../core/states.ts";
import { perTeam, type TeamContext } from "../runtime/context.ts";
import { placeholders, rowUpdater } from "../runtime/row-updater.ts";
import { type Action, actions, type Card, cards } from "./tables.ts";

const { placeholder } = sql;

/** The columns that a new action leaves at their defaults. */
const UNDECIDED = {
  version: 1,
  newPreviews: 0,
  forwardedTo: null,
  isInDigest: false,
  recall: null,
  awaitsRetry: false,
  decidedBy: null,
  reason: null,
  result: null,
  outcome: null,
  markedWrongBy: null,
  undoneBy: null,
  recovery: null,
} satisfies Partial<Action>;

const allColumns = Object.keys(getTableColumns(actions)) as (keyof Action)[];
const newAction = placeholders(...allColumns.filter((name) => name !== "seq" && !(name in UNDECIDED)));

const queries = perTeam(({ db }) => ({
  add: db.insert(actions).values(newAction).returning({ seq: actions.seq }).prepare(),
  cards: db
    .select()
    .from(cards)
    .where(eq(cards.actionId, placeholder("actionId")))
    .prepare(),
  byId: db
    .select()
    .from(actions)
    .where(eq(actions.id, placeholder("id")))
    .prepare(),
  byTask: db
    .select()
    .from(actions)
    .where(eq(actions.taskId, placeholder("taskId")))
    .orderBy(asc(actions.seq))
    .prepare(),
  byKey: db
    .select()
    .from(actions)
    .where(and(eq(actions.caller, placeholder("caller")), eq(actions.idempotencyKey, placeholder("key"))))
    .prepare(),
}));

export function wasEdited({ version, newPreviews }: Action): boolean {
  return version - newPreviews > 1;
}

export function noSuchAction(id: string): Refusal {
  return new Refusal("not_found", `There is no action ${id}.`);
}

export function getAction(team: TeamContext, id: string): Action {
  const action = queries(team).byId.get({ id });
  if (!action) throw noSuchAction(id);
  return action;
}

export function findActionByKey(team: TeamContext, caller: string, key: string): Action | undefined {
  return queries(team).byKey.get({ caller, key });
}

export function actionsOfTask(team: TeamContext, taskId: string): Action[] {
  return queries(team).byTask.all({ taskId });
}

export type NewAction = Omit<Action, "seq" | keyof typeof UNDECIDED>;

export function insertAction(team: TeamContext, action: NewAction): Action {
  return { ...UNDECIDED, ...action, ...queries(team).add.get(action) };
}

const updateRow = rowUpdater(actions, actions.seq);

export function updateAction(team: TeamContext, action: Action, change: Partial<Action>): Action {
  updateRow(team, action.seq, change);
  team.signals.notify(action.id);
  return { ...action, ...change };
}

export interface ActionFilter {
  caller?: string;
  state?: ActionState;
  role?: string;
  afterSeq?: number;
}

function matching({ caller, state, role, afterSeq }: ActionFilter): SQL | undefined {
  return and(
    caller === undefined ? undefined : eq(actions.caller, caller),
    state === undefined ? undefined : eq(actions.state, state),
    role === undefined ? undefined : eq(actions.role, role),
    afterSeq === undefined ? undefined : gt(actions.seq, afterSeq),
  );
}

export function listActions(
  { db }: TeamContext,
  filter: ActionFilter,
  limit: number,
  order: "oldest" | "newest" = "oldest",
): Action[] {
  const direction = order === "oldest" ? asc : desc;
  return db.select().from(actions).where(matching(filter)).orderBy(direction(actions.seq)).limit(limit).all();
}

/** Ids alone, since there can be thousands, each with a large input. */
export function actionIdsIn(
  { db }: TeamContext,
  states: readonly ActionState[],
  of?: Pick<Action, "caller" | "category">,
): string[] {
  const isOf = of && and(eq(actions.caller, of.caller), eq(actions.category, of.category));
  return db
    .select({ id: actions.id })
    .from(actions)
    .where(and(inArray(actions.state, states), isOf))
    .orderBy(asc(actions.seq))
    .all()
    .map(({ id }) => id);
}

export function cardsOf(team: TeamContext, actionId: string): Card[] {
  return queries(team).cards.all({ actionId });
}

export function saveCard({ db }: TeamContext, card: Card): void {
  db.insert(cards)
    .values(card)
    .onConflictDoUpdate({ target: [cards.actionId, cards.channel], set: card })
    .run();
}

/** The actions whose cards people can see in a thread, oldest first. */
export function actionsShownIn({ db }: TeamContext, channel: string, threadTs: string): Action[] {
  return db
    .select({ action: actions })
    .from(cards)
    .innerJoin(actions, eq(actions.id, cards.actionId))
    .where(and(eq(cards.channel, channel), eq(cards.threadTs, threadTs)))
    .all()
    .map((row) => row.action)
    .sort((a, b) => a.seq - b.seq);
}
