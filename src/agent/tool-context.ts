import { isPersonId } from "../core/actor.ts";
import { messageOf, OutcomeUnknown, Refusal, rethrowAsOutage } from "../core/refusal.ts";
import { installTool, reviewTool } from "../features/generated-tools/review.ts";
import { renderRules } from "../features/rules/manual.ts";
import { offerRule } from "../features/rules/offer.ts";
import { addRule, checkRule, renderRule } from "../features/rules/store.ts";
import { addSchedule } from "../features/schedules/store.ts";
import { displayName } from "../gate/decide.ts";
import type { Action, Preview } from "../gate/tables.ts";
import type { TeamContext } from "../runtime/context.ts";
import type { Attempt } from "../runtime/jobs.ts";
import { claimOnce } from "../runtime/meta.ts";
import { post } from "../runtime/outbox.ts";
import { findTask } from "../runtime/tasks.ts";
import { markdownMessages } from "../slack/api/blocks.ts";
import { findDestination, lookUpChannel, requireEditorIn } from "../slack/api/channels.ts";
import { postOnce } from "../slack/api/post.ts";
import { sharedChannelNote, warnsOfSharedChannel } from "../slack/api/shared-channel-note.ts";
import { FRESH } from "../slack/api/shared-channels.ts";
import { mentionedIn } from "../slack/api/text.ts";
import { workspaceOf } from "../workspace/team-workspace.ts";
import type { VersionedReading } from "../workspace/workspace.ts";
import { ATTACHMENT_PREFIX, readAttachment } from "./attachments.ts";
import type { EffectGuard } from "./effect-guard.ts";
import { requireRead } from "./file-reads.ts";
import { guardedFetch } from "./guarded-fetch.ts";
import type { ActionContext, ReadContext, Tool } from "./tool.ts";
import { searchTools } from "./tool-search.ts";

/** On whose behalf a tool runs. */
export interface Origin {
  requesterId: string;
  taskId: string | null;
  /** The person whose edit is being checked. */
  editorId?: string;
  /** What the card shows, once there is an action. */
  preview?: Preview;
  /** Hears of each read of a team's file. */
  onRead?: (read: VersionedReading) => void;
}

/** One try at an action. An undo has no guard: it is a person's own act, done as they ask for it. */
export interface Try {
  attempt: Attempt;
  guard?: EffectGuard;
}

function secretsFor(team: TeamContext, tool: Tool): Record<string, string> {
  const entries = (tool.secrets ?? []).map((name): [string, string] => {
    const value: unknown = Reflect.get(team.env, name);
    if (typeof value !== "string" || !value)
      throw new Refusal("misconfigured", `${tool.name} needs the secret ${name}, which is not set.`);
    return [name, value];
  });
  return Object.fromEntries(entries);
}

/** Without `beginEffect` it can only GET. */
function fetchFor(tool: Tool, signal: AbortSignal, beginEffect?: () => void): ReadContext["fetch"] {
  const getOnly = !beginEffect;
  return async (url, init) => {
    let hasSentWrite = false;
    const send: ReadContext["fetch"] = (to, sent) => {
      if (sent?.method !== "GET") {
        beginEffect?.();
        hasSentWrite = true;
      }
      return fetch(to, sent);
    };
    try {
      return await guardedFetch({ fetch: send, hosts: tool.hosts ?? [], getOnly, signal })(url, init);
    } catch (cause) {
      throw hasSentWrite ? new OutcomeUnknown(messageOf(cause), { cause }) : cause;
    }
  };
}

/** Scope is enforced here: this context has no way to write. */
export function readContext(
  team: TeamContext,
  tool: Tool,
  { requesterId, taskId, editorId, preview, onRead }: Origin,
  signal: AbortSignal,
): ReadContext {
  const workspace = workspaceOf(team);
  const task = taskId ? findTask(team, taskId) : undefined;
  return {
    files: {
      read: (path, range = {}) =>
        path.startsWith(ATTACHMENT_PREFIX)
          ? readAttachment(team, task, path, range, signal)
          : workspace.read(path, range, onRead).catch(rethrowAsOutage),
      list: (options) => workspace.list(options).catch(rethrowAsOutage),
      search: (options) => workspace.search(options).catch(rethrowAsOutage),
      current: (path) => workspace.current(path).catch(rethrowAsOutage),
      requireRead: (file) => requireRead(team, task, file, preview),
    },
    slack: {
      async findDestination(reference) {
        const channel = await findDestination(team, reference, requesterId);
        if (editorId) await requireEditorIn(team, channel, editorId);
        return channel;
      },
      defaultChannel: task?.replyChannel ?? team.settings.OSKI_SLACK_CHANNEL_ID,
    },
    rules: {
      preview(rule, section) {
        const known = checkRule(team, rule);
        if (known) throw new Refusal("conflict", `The team has this rule already, as rule ${known.number}.`);
        const before = renderRules(team);
        return {
          before,
          after: `${before}${renderRule({ rule, section, authorName: displayName(team, requesterId) })}\n`,
        };
      },
    },
    tools: {
      find: (query) => searchTools(team, query),
      review: (source) => reviewTool(team, source, signal),
    },
    fetch: fetchFor(tool, signal),
    secrets: secretsFor(team, tool),
    now: new Date(),
    timezone: team.settings.OSKI_TIMEZONE,
    signal,
  };
}

export function actionContext(
  team: TeamContext,
  tool: Tool,
  action: Action,
  { attempt, guard }: Try,
  signal: AbortSignal,
): ActionContext {
  const reads = readContext(team, tool, action, signal);
  const workspace = workspaceOf(team);
  const author = { id: action.requesterId, name: displayName(team, action.requesterId) };
  const changeId = action.id;
  let posts = 0;
  function beginEffect(): void {
    guard?.check();
    if (guard) guard.hasActed = true;
  }
  /** For a write that has looked for its earlier try, and found none. */
  function beforeWriting(): void {
    attempt.mayHaveRun = false;
    guard?.check();
  }
  async function holdIfShared(channel: string): Promise<void> {
    const { preview } = action;
    const found = warnsOfSharedChannel(preview) ? undefined : await lookUpChannel(team, channel, FRESH);
    if (!found?.isShared) return;
    const notes = [sharedChannelNote(found.label), ...(preview.notes ?? [])];
    guard?.object(`${found.label} is now shared with another organisation.`, { ...preview, notes });
  }
  return {
    ...reads,
    actionId: action.id,
    binding: action.preview.binding ?? null,
    beginEffect,
    holdForPerson: (reason, preview) => guard?.object(reason, preview),
    fetch: fetchFor(tool, signal, beginEffect),
    files: {
      ...reads.files,
      async write(path, content, expectedVersion) {
        await workspace.write({ changeId, path, content, expectedVersion, beforeWriting });
        if (guard) guard.hasActed = true;
      },
      undo: (path) => workspace.undo({ changeId, path }),
    },
    slack: {
      ...reads.slack,
      async post(channel, markdown, threadTs) {
        if (posts++ > 0) throw new Refusal("forbidden", "One action can make one Slack post.");
        // A person who approved the text has seen whom it names. Unattended, it names only whom the request did.
        const named = action.decidedBy ? markdown : (action.context ?? "");
        const messages = markdownMessages(markdown, mentionedIn(named));
        const place = { channel, threadTs };
        await holdIfShared(channel);
        await postOnce(team, attempt, {
          place,
          tag: `${action.id}/post`,
          messages,
          mayBeShared: true,
          beforeSending: beforeWriting,
        });
      },
    },
    rules: {
      ...reads.rules,
      add(rule, section) {
        beginEffect();
        // Neither a grant nor another approver can say that someone's private words may be shared.
        if (action.isPrivate && isPersonId(author.id) && !action.approvals.includes(author.id)) {
          const place = { channel: action.channel ?? author.id, threadTs: action.threadTs };
          if (claimOnce(team, `rule_offer:${action.id}`))
            post(team, place, offerRule(team, { authorId: author.id, rule, section }), author.id);
          return { number: null, isNew: false };
        }
        const added = addRule(team, author, { rule, section });
        return { number: added.rule.number, isNew: added.isNew };
      },
    },
    tools: { ...reads.tools, install: (source) => installTool(team, action, source, beforeWriting) },
    schedules: {
      add(schedule) {
        beginEffect();
        return addSchedule(team, {
          ...schedule,
          kind: "task",
          origin: action.id,
          ownerId: author.id,
          ownerName: author.name,
        });
      },
    },
  };
}
