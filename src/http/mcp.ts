import { type CallToolResult, createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import type { Context } from "hono";
import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { Refusal } from "../core/refusal.ts";
import { TOO_MANY_REQUESTS } from "../features/keys/key.ts";
import { type App, ask, askUnchecked } from "./context.ts";
import { MCP_INSTRUCTIONS, MCP_TOOLS } from "./mcp-tools.ts";

const toolCall = z.object({ method: z.literal("tools/call") });

function createServer(c: Context<App>, onRefusal: (refusal: Refusal) => void): McpServer {
  const server = new McpServer(
    { name: "oski", version: manifest.version },
    { instructions: MCP_INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
  );
  for (const { name, operation, ...tool } of MCP_TOOLS) {
    server.registerTool(name, tool, async (input): Promise<CallToolResult> => {
      try {
        const structuredContent = tool.outputSchema.parse(await askUnchecked(c, operation, input));
        return { structuredContent, content: [{ type: "text", text: JSON.stringify(structuredContent) }] };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        onRefusal(error);
        return { isError: true, content: [{ type: "text", text: `${error.code}: ${error.message}` }] };
      }
    });
  }
  return server;
}

/** A refusal of the call is a tool error, for the model to read. One of the key is an HTTP error, for its client. */
export async function serveMcp(c: Context<App>): Promise<Response> {
  // The SDK answers a body that is not JSON in the protocol's own words.
  const parsedBody: unknown = await c.req.raw
    .clone()
    .json()
    .catch(() => undefined);
  const isToolCall = toolCall.safeParse(parsedBody).success;
  if (!isToolCall) await ask(c, "checkKey", {});

  const refusals: Refusal[] = [];
  const handler = createMcpHandler(() => createServer(c, (refusal) => refusals.push(refusal)));
  const response = await handler.fetch(c.req.raw, { parsedBody });
  if (!isToolCall || !response.body) return response;

  // The call's own operation checks the key, which saves a round trip, so the status must wait for it.
  const body = await response.arrayBuffer();
  const ofKey = refusals.find(
    ({ code, message }) => code === "unauthorized" || message === TOO_MANY_REQUESTS,
  );
  if (ofKey) throw ofKey;
  return new Response(body, response);
}
