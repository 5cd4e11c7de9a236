import { z } from "zod";
import { actorId } from "../../core/actor.ts";
import { endpoint } from "../../runtime/operation.ts";
import { confirm, connect, disconnect, refresh, viewConnection } from "./manage.ts";
import { confirmInput, connectInput, connectionNameInput, connectionView } from "./schemas.ts";
import { listConnections } from "./store.ts";

export const connectionOperations = {
  listConnections: endpoint("GET /connections", "The MCP servers", {
    access: "admin",
    output: z.object({ connections: z.array(connectionView) }),
    run: (team) => ({
      connections: listConnections(team).map(({ name }) => viewConnection(team, name)),
    }),
  }),
  connectServer: endpoint("POST /connections", "Add an MCP server, or replace its token", {
    access: "admin",
    input: connectInput,
    output: connectionView,
    quota: "new work",
    async run(team, actor, input) {
      await connect(team, actorId(actor), input);
      return viewConnection(team, input.name);
    },
  }),
  getConnection: endpoint("GET /connections/:name", "A server's tools, as last read", {
    access: "admin",
    input: connectionNameInput,
    output: connectionView,
    run: (team, _actor, { name }) => viewConnection(team, name),
  }),
  refreshConnection: endpoint("POST /connections/:name/refresh", "Read a server's tools again", {
    access: "admin",
    input: connectionNameInput,
    output: connectionView,
    async run(team, _actor, { name }) {
      await refresh(team, name);
      return viewConnection(team, name);
    },
  }),
  confirmConnection: endpoint("POST /connections/:name/confirm", "Confirm a level for a server's tools", {
    access: "admin",
    input: confirmInput,
    output: connectionView,
    run(team, actor, input) {
      confirm(team, actorId(actor), input);
      return viewConnection(team, input.name);
    },
  }),
  removeConnection: endpoint("DELETE /connections/:name", "Remove a server and its token", {
    access: "admin",
    input: connectionNameInput,
    output: connectionNameInput,
    run(team, actor, { name }) {
      disconnect(team, actorId(actor), name);
      return { name };
    },
  }),
};
