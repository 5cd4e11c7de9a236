import type { Delivery } from "./app.ts";
import { argumentsSchema } from "./arguments.ts";
import { isPart, refuse, type View } from "./blocks.ts";
import { FROM_BOT, readContent } from "./chat-methods.ts";
import { DEFAULT_USER } from "./people.ts";
import { blockIdOf, buttonsOf } from "./reading.ts";
import type { Message, SlackTeam } from "./workspace.ts";
import { readView } from "./workspace-methods.ts";

export interface Interactions {
  /** Clicks a button of a message or a view, and confirms if it asks. Pass a copy to click a stale card. */
  click(target: Message | View, label: string, user?: string): Promise<Delivery>;
  /** Submits the user's open modal. Values go by block id, action id or label; other inputs stay as they opened. */
  submitModal(values?: Record<string, string>, user?: string): Promise<Delivery>;
  /** Runs `/oski`. A direct answer is kept as a message, ephemeral unless it says otherwise. */
  command(text: string, options?: { user?: string; channel?: string }): Promise<Delivery>;
}

/** What people do that reaches Oski as form posts. */
export function playInteractions(workspace: SlackTeam): Interactions {
  const { app, teamId } = workspace;

  function describeActor(user: string): object {
    const { name, team_id } = workspace.users.get(user) ?? {};
    return {
      token: "unused",
      api_app_id: app.id,
      team: { id: teamId, domain: "example" },
      user: { id: user, username: name, name, team_id },
      trigger_id: app.issueTrigger(user),
      is_enterprise_install: false,
    };
  }

  function describeView(view: View): object {
    return { ...view, team_id: teamId, app_installed_team_id: teamId };
  }

  function describeMessage(message: Message, user: string): object {
    const { channel, ts, threadTs, onlyFor } = message;
    return {
      container: {
        type: "message",
        message_ts: ts,
        channel_id: channel,
        thread_ts: threadTs,
        is_ephemeral: !!onlyFor,
      },
      channel: { id: channel, name: workspace.channels.get(channel)?.name },
      message: onlyFor ? undefined : workspace.toWire(message),
      response_url: app.issueResponseUrl({
        workspace,
        channel,
        user,
        source: workspace.message(message) ?? message,
      }),
    };
  }

  return {
    click(target, label, user = DEFAULT_USER) {
      const buttons = buttonsOf(target);
      const button = buttons.find((one) => one.label === label);
      if (!button)
        throw new Error(`No button "${label}" among ${JSON.stringify(buttons.map((one) => one.label))}.`);
      const source =
        "id" in target
          ? { container: { type: "view", view_id: target.id }, view: describeView(target) }
          : describeMessage(target, user);
      const action = {
        action_id: "generated",
        ...button.element,
        block_id: button.blockId,
        action_ts: workspace.newTs(),
      };
      return app.deliver({ type: "block_actions", ...describeActor(user), ...source, actions: [action] });
    },

    async submitModal(values = {}, user = DEFAULT_USER) {
      const view = workspace.modals.get(user);
      if (!view) throw new Error(`${user} has no open modal.`);
      const filled = { ...describeView(view), state: { values: fillInputs(view, values) } };
      const delivery = await app.deliver({
        type: "view_submission",
        ...describeActor(user),
        view: filled,
        response_urls: [],
      });
      const answer = isPart(delivery.body) ? delivery.body : {};
      if (answer.view) workspace.modals.set(user, readView(workspace, answer.view, "modal"));
      else if (delivery.status === 200 && answer.response_action !== "errors") workspace.modals.delete(user);
      return delivery;
    },

    async command(text, { user = DEFAULT_USER, channel = "COPS" } = {}) {
      const conversation = workspace.channels.get(channel);
      const delivery = await app.deliver({
        command: "/oski",
        text,
        token: "unused",
        api_app_id: app.id,
        team_id: teamId,
        team_domain: "example",
        channel_id: channel,
        channel_name: conversation?.kind === "im" ? "directmessage" : conversation?.name,
        user_id: user,
        user_name: workspace.users.get(user)?.name,
        is_enterprise_install: "false",
        trigger_id: app.issueTrigger(user),
        response_url: app.issueResponseUrl({ workspace, channel, user }),
      });
      const answer = argumentsSchema.parse(delivery.body ?? { text: delivery.text });
      if (delivery.status === 200 && (answer.text || answer.blocks || answer.markdown_text)) {
        const content = readContent(answer);
        if (content.blocks?.some(({ type }) => type === "markdown")) refuse("invalid_blocks");
        const onlyFor = answer.response_type === "in_channel" ? undefined : user;
        workspace.store({ ...FROM_BOT, ...content, channel, onlyFor });
      }
      return delivery;
    },
  };
}

function fillInputs(view: View, values: Record<string, string>): object {
  const unused = new Set(Object.keys(values));
  const state: Record<string, object> = {};
  for (const [index, block] of view.blocks.entries()) {
    const { element, label } = block;
    if (block.type !== "input" || !isPart(element) || !isPart(label)) continue;
    const blockId = blockIdOf(block, index);
    const actionId = String(element.action_id ?? "generated");
    const name = [blockId, actionId, String(label.text)].find((one) => unused.delete(one));
    const value = (name ? values[name] : element.initial_value) || null;
    if (value === null && !block.optional) throw new Error(`The modal requires "${label.text}".`);
    const isChoice = element.type === "static_select" || element.type === "radio_buttons";
    state[blockId] = {
      [actionId]: { type: element.type, ...(isChoice ? { selected_option: value && { value } } : { value }) },
    };
  }
  if (unused.size > 0) throw new Error(`The modal has no input named ${[...unused].join(" or ")}.`);
  return state;
}
