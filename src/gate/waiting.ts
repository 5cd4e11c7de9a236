// The one answer to "what waits for this person". Slack, the console and REST all ask it, so they agree.
import { and, asc, count, eq, gt, inArray, ne, or, type SQL, sql } from "drizzle-orm";
import { type Actor, actorId, isAdmin, mayDecide, OSKI } from "../core/actor.ts";
import type { TeamContext } from "../runtime/context.ts";
import { canSeeChannel } from "./access.ts";
import type { WaitingCounts } from "./describe-waiting.ts";
import { type Action, actions } from "./tables.ts";
import { VERDICTS } from "./verdict.ts";

export interface Waiting extends WaitingCounts {
  /** One page of those that wait for the actor. */
  actions: Action[];
  /** The `from` of the next page. */
  next: number | null;
}

export interface WaitingQuery {
  limit: number;
  from?: number;
  /** The channel whose members will read the answer. Other private conversations are then left out. */
  saidIn?: string;
}

const isPending = eq(actions.state, "pending");
const isOwn = eq(actions.caller, OSKI);

/** `visibilityOf` as a condition. It asks Slack once for each private conversation, and not for each action. */
async function visibleTo(team: TeamContext, actor: Actor, saidIn?: string): Promise<SQL | undefined> {
  if (actor.kind === "key") return isAdmin(actor) ? undefined : eq(actions.caller, actor.name);
  const isPublic = eq(actions.isPrivate, false);
  if (saidIn) return or(isPublic, eq(actions.channel, saidIn));
  const channels = team.db
    .selectDistinct({ id: actions.channel })
    .from(actions)
    .where(and(isOwn, isPending, eq(actions.isPrivate, true)))
    .all();
  const canSee = await Promise.all(channels.map(({ id }) => canSeeChannel(team, actor, id)));
  const seen = channels.filter((_, index) => canSee[index]).map(({ id }) => id ?? "");
  return or(
    isPublic,
    sql`coalesce(${actions.channel}, '') IN (SELECT value FROM json_each(${JSON.stringify(seen)}))`,
    sql`${actor.id} IN (SELECT value FROM json_each(${actions.forwardedTo}))`,
  );
}

/** Oski's own actions come before outside agents', so that no flood buries a colleague's draft. */
function readPage({ db }: TeamContext, where: SQL | undefined, { limit, from = 0 }: WaitingQuery): Action[] {
  const read = (part: SQL, afterSeq: number, rows: number): Action[] =>
    db
      .select()
      .from(actions)
      .where(and(where, part, gt(actions.seq, afterSeq)))
      .orderBy(asc(actions.seq))
      .limit(rows)
      .all();
  const last = db.select({ caller: actions.caller }).from(actions).where(eq(actions.seq, from)).get();
  const isPastOwn = last !== undefined && last.caller !== OSKI;
  const own = isPastOwn ? [] : read(isOwn, from, limit);
  return [...own, ...read(ne(actions.caller, OSKI), isPastOwn ? from : 0, limit - own.length)];
}

/** An action waits for whoever can see it, and may decide it or asked for it. */
export async function readWaiting(team: TeamContext, actor: Actor, query: WaitingQuery): Promise<Waiting> {
  const visible = and(isPending, await visibleTo(team, actor, query.saidIn));
  const decidable = VERDICTS.filter((verdict) => mayDecide(actor, verdict));
  const isForActor = or(inArray(actions.verdict, decidable), eq(actions.requesterId, actorId(actor)));
  const { all = 0, forYou = 0 } =
    team.db
      .select({ all: count(), forYou: count(sql`CASE WHEN ${isForActor} THEN 1 END`) })
      .from(actions)
      .where(visible)
      .get() ?? {};
  const { limit } = query;
  const hasPage = limit > 0 && forYou > 0;
  const rows = hasPage ? readPage(team, and(visible, isForActor), { ...query, limit: limit + 1 }) : [];
  const page = rows.slice(0, limit);
  const next = rows.length > limit ? (page.at(-1)?.seq ?? null) : null;
  return { forYou, forOthers: all - forYou, actions: page, next };
}
