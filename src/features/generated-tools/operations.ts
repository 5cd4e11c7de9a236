import { runReadTool } from "../../agent/run-read.ts";
import { describeTool, listTools } from "../../agent/tool-list.ts";
import * as api from "../../agent/tool-schemas.ts";
import { actorId } from "../../core/actor.ts";
import { noInput } from "../../core/validate.ts";
import { viewAction } from "../../gate/view.ts";
import { operation } from "../../runtime/operation.ts";
import { confirm, connect, disconnect, refresh, viewConnection } from "../connections/manage.ts";
import { listConnections } from "../connections/store.ts";
import { rollBack, submitTool } from "./manage.ts";
import { deleteSecret, secretNames, setSecret } from "./secrets.ts";
import { disable, getGenerated, makeLive } from "./store.ts";
import { viewGenerated } from "./tool.ts";

export const extensionOperations = {
  listTools: operation("member", noInput, (team) => ({ tools: listTools(team) })),
  getTool: operation("member", api.toolNameInput, (team, _actor, { name }) => describeTool(team, name)),

  addTool: operation("admin", api.toolSourceInput, async (team, actor, input): Promise<api.ToolReview> => {
    const { target, actionId, approvalUrl } = viewAction(team, await submitTool(team, actorId(actor), input));
    return { name: target ?? "", actionId, approvalUrl };
  }),
  runTool: operation("admin", api.runToolInput, (team, actor, { name, input }) =>
    runReadTool(team, actorId(actor), name, input),
  ),
  disableTool: operation("admin", api.toolNameInput, (team, actor, { name }) => {
    disable(team, actorId(actor), getGenerated(team, name), "An admin disabled it.");
    return viewGenerated(team, getGenerated(team, name));
  }),
  enableTool: operation("admin", api.toolNameInput, (team, actor, { name }) => {
    makeLive(team, actorId(actor), getGenerated(team, name));
    return viewGenerated(team, getGenerated(team, name));
  }),
  rollBackTool: operation("admin", api.rollbackInput, (team, actor, { name, version }) => {
    rollBack(team, actorId(actor), name, version);
    return viewGenerated(team, getGenerated(team, name));
  }),

  listToolSecrets: operation("admin", noInput, (team) => ({ names: secretNames(team) })),
  setToolSecret: operation("admin", api.secretInput, async (team, actor, { name, value }) => {
    await setSecret(team, actorId(actor), name, value);
    return { name };
  }),
  deleteToolSecret: operation("admin", api.secretNameInput, (team, actor, { name }) => {
    deleteSecret(team, actorId(actor), name);
    return { name };
  }),

  listConnections: operation("admin", noInput, (team) => ({
    connections: listConnections(team).map(({ name }) => viewConnection(team, name)),
  })),
  connectServer: operation("admin", api.connectInput, async (team, actor, input) => {
    await connect(team, actorId(actor), input);
    return viewConnection(team, input.name);
  }),
  getConnection: operation("admin", api.connectionNameInput, (team, _actor, { name }) =>
    viewConnection(team, name),
  ),
  refreshConnection: operation("admin", api.connectionNameInput, async (team, _actor, { name }) => {
    await refresh(team, name);
    return viewConnection(team, name);
  }),
  confirmConnection: operation("admin", api.confirmInput, (team, actor, input) => {
    confirm(team, actorId(actor), input);
    return viewConnection(team, input.name);
  }),
  removeConnection: operation("admin", api.connectionNameInput, (team, actor, { name }) => {
    disconnect(team, actorId(actor), name);
    return { name };
  }),
};
