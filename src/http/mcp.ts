import { type CallToolResult, createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import type { Context } from "hono";
import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { Refusal } from "../core/refusal.ts";
import type { Operation } from "../runtime/operation.ts";
import type { Route } from "../runtime/route.ts";
import { operations } from "../team/operations.ts";
import type { OperationName } from "../team/protocol.ts";
import { type App, ask, askUnchecked } from "./context.ts";

const MCP_INSTRUCTIONS = `Oski is this team's gate. Before you do anything that changes something:
1. submit_action, saying exactly what you will do.
2. While its state is pending, wait_for_decision.
3. Act only if the state is released, and do the action as it was returned: a person may have edited it. A release can be taken back, so if time has passed, wait_for_decision once more first.
4. record_outcome, whether it worked or not. After a failure, recover gives a plan.
Reading needs no submission. Never do a rejected action another way.`;

const TOOLS = Object.entries<Operation & Partial<Pick<Route, "output">>>(operations).flatMap(
  ([operation, { mcp, ...own }]) => {
    if (!mcp) return [];
    const { input = own.input, output = own.output, ...tool } = mcp;
    if (typeof output !== "object") throw new Error(`The MCP tool ${tool.name} has no output schema.`);
    return { ...tool, inputSchema: input, outputSchema: output, operation: operation as OperationName };
  },
);

const toolCall = z.object({ method: z.literal("tools/call") });

function createServer(c: Context<App>, onRefusal: (refusal: Refusal) => void): McpServer {
  const server = new McpServer(
    { name: "oski", version: manifest.version },
    { instructions: MCP_INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
  );
  for (const { name, operation, ...tool } of TOOLS) {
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
  const ofKey = refusals.find(({ code, retryAfterSeconds }) => code === "unauthorized" || retryAfterSeconds);
  if (ofKey) throw ofKey;
  return new Response(body, response);
}
