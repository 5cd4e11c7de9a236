import { z } from "zod";
import * as api from "../../agent/tool-schemas.ts";
import { noInput } from "../../core/validate.ts";
import { type Route, route } from "./route.ts";

const { toolNameInput, toolView, secretNameInput, connectionNameInput, connectionView } = api;

// biome-ignore format: one line a route reads as a table
export const extensionRoutes: Route[] = [
  route("GET /tools", "listTools", "Every tool, usable or not", noInput, api.toolList),
  route("POST /tools", "addTool", "Put a tool up for review", api.toolSourceInput, api.toolReview),
  route("GET /tools/:name", "getTool", "A tool's schema, code and versions", toolNameInput, api.toolDetail),
  route("POST /tools/:name/run", "runTool", "Run a read tool", api.runToolInput, api.toolRun),
  route("POST /tools/:name/disable", "disableTool", "Stop using a generated tool", toolNameInput, toolView),
  route("POST /tools/:name/enable", "enableTool", "Use a disabled tool again", toolNameInput, toolView),
  route("POST /tools/:name/rollback", "rollBackTool", "Go back to an approved version", api.rollbackInput, toolView),

  route("GET /tool-secrets", "listToolSecrets", "The names of generated tools' secrets", noInput, z.object({ names: z.array(z.string()) })),
  route("POST /tool-secrets", "setToolSecret", "Set a secret for generated tools", api.secretInput, secretNameInput),
  route("DELETE /tool-secrets/:name", "deleteToolSecret", "Delete such a secret", secretNameInput, secretNameInput),

  route("GET /connections", "listConnections", "The MCP servers", noInput, z.object({ connections: z.array(connectionView) })),
  route("POST /connections", "connectServer", "Add an MCP server, or replace its token", api.connectInput, connectionView),
  route("GET /connections/:name", "getConnection", "A server's tools, as last read", connectionNameInput, connectionView),
  route("POST /connections/:name/refresh", "refreshConnection", "Read a server's tools again", connectionNameInput, connectionView),
  route("POST /connections/:name/confirm", "confirmConnection", "Confirm a level for a server's tools", api.confirmInput, connectionView),
  route("DELETE /connections/:name", "removeConnection", "Remove a server and its token", connectionNameInput, connectionNameInput),
];
