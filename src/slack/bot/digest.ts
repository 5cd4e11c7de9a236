import { and, count, desc, eq, gt, isNull, sql } from "drizzle-orm";
import { newId } from "../../core/ids.ts";
import { oneLine, plural } from "../../core/text.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../core/time.ts";
import { updateAction } from "../../gate/store.ts";
import { type Action, actions, cards } from "../../gate/tables.ts";
import { nameCategory } from "../../gate/trust/changes.ts";
import { type TeamContext, transaction } from "../../runtime/context.ts";
import { addJob, handler, hasJobs, jobKind } from "../../runtime/jobs.ts";
import { getMeta, setMeta } from "../../runtime/meta.ts";
import { noticeMessages } from "../api/blocks.ts";
import { unlessRefused } from "../api/client.ts";
import { postOnce, rewrite } from "../api/post.ts";
import { refuseIfShared } from "../api/shared-channels.ts";
import { bullets } from "./reports.ts";

/** Undecided cards from the last hour, so that a person who keeps up always gets the next card. */
const OPEN_CARDS = { perCategory: 5, inAll: 15 };
const RECEIPTS_PER_MINUTE = 5;
const DIGEST_LIFE_MS = 15 * MINUTE_MS;
const DIGEST_LANE = "digest";

const showDigestJob = jobKind<Record<string, never>>("show_digest");

const waitsSince = sql`coalesce(${actions.recall} ->> 'at', ${actions.createdAt})`;

function hasTooManyOpenCards(team: TeamContext, action: Action): boolean {
  const open = team.db
    .select({ caller: actions.caller, category: actions.category })
    .from(actions)
    .innerJoin(cards, eq(cards.actionId, actions.id))
    .where(and(eq(actions.state, "pending"), isNull(actions.channel), gt(waitsSince, Date.now() - HOUR_MS)))
    .limit(OPEN_CARDS.inAll)
    .all();
  const alike = open.filter(
    ({ caller, category }) => caller === action.caller && category === action.category,
  );
  return open.length >= OPEN_CARDS.inAll || alike.length >= OPEN_CARDS.perCategory;
}

function hasTooManyReceipts(team: TeamContext): boolean {
  const stored = getMeta(team, "receipts");
  const receipts = stored && stored.until > Date.now() ? stored : { until: Date.now() + MINUTE_MS, count: 0 };
  setMeta(team, "receipts", { ...receipts, count: receipts.count + 1 });
  return receipts.count >= RECEIPTS_PER_MINUTE;
}

export function refreshDigest(team: TeamContext): void {
  if (!hasJobs(team, DIGEST_LANE))
    addJob(team, showDigestJob, {}, { lane: DIGEST_LANE, at: Date.now() + SECOND_MS });
}

/** True if the channel has had enough cards, and the digest now stands for this action. */
export function foldIntoDigest(team: TeamContext, action: Action): boolean {
  if (!(action.state === "pending" ? hasTooManyOpenCards(team, action) : hasTooManyReceipts(team)))
    return false;
  transaction(team, () => {
    const stored = getMeta(team, "digest");
    const digest =
      stored && stored.until > Date.now()
        ? stored
        : { tag: newId("digest"), until: Date.now() + DIGEST_LIFE_MS, unattended: 0 };
    setMeta(team, "digest", { ...digest, unattended: digest.unattended + Number(action.verdict === "auto") });
    updateAction(team, action, { isInDigest: true });
    refreshDigest(team);
  });
  return true;
}

function describeDigest(team: TeamContext): string {
  const waiting = team.db
    .select({ caller: actions.caller, category: actions.category, count: count() })
    .from(actions)
    .where(and(eq(actions.state, "pending"), eq(actions.isInDigest, true)))
    .groupBy(actions.caller, actions.category)
    .orderBy(desc(count()))
    .all();
  const lines = waiting.map(
    (group) => `${plural(group.count, "action")} waiting: \`${oneLine(nameCategory(group), 100)}\``,
  );
  const unattended = getMeta(team, "digest")?.unattended ?? 0;
  return [
    "**Digest.** There were too many actions for a card each.",
    bullets(lines, "None of them waits for a decision.", 15),
    unattended > 0 && `${plural(unattended, "more action")} ran unattended.`,
    "Say `pending` to list what waits, or open the console.",
  ]
    .filter(Boolean)
    .join("\n\n");
}

export const showDigest = handler(showDigestJob, async (team, _payload, attempt) => {
  const digest = getMeta(team, "digest");
  const channel = team.settings.OSKI_SLACK_CHANNEL_ID;
  if (!digest || !channel) return;
  const text = describeDigest(team);
  const messages = noticeMessages({
    text,
    button: { label: "Open the console", id: "open_console", value: "/" },
  });
  if (digest.posted && messages[0]) {
    await refuseIfShared(team, digest.posted.channel);
    await unlessRefused(rewrite(team, digest.posted, messages[0], digest.tag));
  } else {
    const posted = await postOnce(team, attempt, { place: { channel }, tag: digest.tag, messages });
    const latest = getMeta(team, "digest");
    if (latest?.tag === digest.tag) setMeta(team, "digest", { ...latest, posted });
  }
  if (describeDigest(team) !== text)
    addJob(team, showDigestJob, {}, { lane: DIGEST_LANE, at: Date.now() + SECOND_MS });
});
