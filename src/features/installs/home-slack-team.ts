import { sha256 } from "../../core/hash.ts";
import { oneAtATime, type WorkSource } from "../../runtime/alarm.ts";
import { log, perTeam, type TeamContext, transaction } from "../../runtime/context.ts";
import { hasSlack } from "../../slack/api/client.ts";
import type { SlackEvent } from "../../slack/api/events.ts";
import { idsOf } from "../../slack/api/installs.ts";
import { identityOf } from "../../slack/api/people.ts";
import { receive } from "../../slack/bot/inbox.ts";

const SLACK_TEAM_KEY = "home-workspace";
const HELD_PREFIX = "held-event:";

interface Held {
  event: SlackEvent;
  /** The Slack team, under the name that stored events have. */
  workspaceId: string;
}

/** Which workspace OSKI_SLACK_BOT_TOKEN belongs to. Slack is asked once for each token. */
const home = perTeam(({ settings, storage }) => {
  const tokenHash = sha256(settings.OSKI_SLACK_BOT_TOKEN ?? "").slice(0, 8);
  const stored = storage.kv.get<{ tokenHash: string; ids: string[] }>(SLACK_TEAM_KEY);
  const heldCount = [...storage.kv.list({ prefix: HELD_PREFIX })].length;
  return { tokenHash, ids: stored?.tokenHash === tokenHash ? stored.ids : undefined, heldCount };
});

export async function homeSlackTeamIds(team: TeamContext): Promise<string[]> {
  const known = home(team);
  if (!known.ids) {
    known.ids = idsOf(await identityOf(team));
    team.storage.kv.put(SLACK_TEAM_KEY, { tokenHash: known.tokenHash, ids: known.ids });
  }
  return known.ids;
}

/** The acknowledgement never waits for Slack: until the workspace is known, events are held, in order. */
export function receiveAtHome(team: TeamContext, event: SlackEvent, slackTeamId: string): boolean {
  const known = home(team);
  if (known.ids && !known.ids.includes(slackTeamId)) return false;
  if (known.ids && known.heldCount === 0) receive(team, event);
  else {
    team.storage.kv.put<Held>(HELD_PREFIX + String(known.heldCount++).padStart(9, "0"), {
      event,
      workspaceId: slackTeamId,
    });
    team.wake();
  }
  return true;
}

export function heldEventsWork(team: TeamContext): WorkSource {
  return oneAtATime(team, "held_events", {
    nextAt: (now) => (hasSlack(team) && home(team).heldCount > 0 ? now : undefined),
    async run() {
      const ids = await homeSlackTeamIds(team);
      transaction(team, () => {
        const held = [...team.storage.kv.list<Held>({ prefix: HELD_PREFIX })];
        for (const [key, { event, workspaceId: slackTeamId }] of held) {
          team.storage.kv.delete(key);
          if (ids.includes(slackTeamId)) receive(team, event);
          else log(team, "slack.not_served", { workspace: slackTeamId });
        }
      });
      home(team).heldCount = 0;
    },
  });
}
