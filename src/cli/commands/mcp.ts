import type { Command } from "commander";
import { MAX_WAIT_SECONDS } from "../../core/limits.ts";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { SECOND_MS } from "../../core/time.ts";
import { contextOf } from "../context.ts";
import type { Target } from "../target.ts";

/** The caller has its own timeout and cancels, so this one only has to outlast the longest wait. */
const CALL_TIMEOUT_MS = (MAX_WAIT_SECONDS + 30) * SECOND_MS;

/** The tools are the deployment's own, so the two never differ. Standard output carries only the protocol. */
async function bridge({ url, key }: Target, version: string): Promise<void> {
  const [{ Client, StreamableHTTPClientTransport }, { Server }, { serveStdio }] = await Promise.all([
    import("@modelcontextprotocol/client"),
    import("@modelcontextprotocol/server"),
    import("@modelcontextprotocol/server/stdio"),
  ]);
  const remote = new Client({ name: "oski-mcp", version });
  const requestInit = { headers: { authorization: `Bearer ${key}` }, redirect: "error" as const };
  await remote
    .connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }))
    .catch((cause) => {
      throw new Refusal("unavailable", `Could not connect to ${url}/mcp: ${messageOf(cause)}`, { cause });
    });

  serveStdio(() => {
    const server = new Server(
      { name: "oski", version },
      { capabilities: { tools: {} }, instructions: remote.getInstructions() },
    );
    server.setRequestHandler("tools/list", async () => ({ tools: (await remote.listTools()).tools }));
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
      remote
        .callTool(
          { name: params.name, arguments: params.arguments },
          { signal: mcpReq.signal, timeout: CALL_TIMEOUT_MS },
        )
        .catch((error) => ({ isError: true, content: [{ type: "text" as const, text: messageOf(error) }] })),
    );
    return server;
  });
  // A wait that is under way would otherwise keep the process alive after its client has gone.
  process.stdin.once("close", () => void remote.close());
}

export function register(program: Command): void {
  const { target, connect } = contextOf(program);
  program
    .command("mcp")
    .description("serve Oski's MCP tools over standard input and output")
    .action(() => {
      // The client refuses a malformed key without quoting it, which fetch would do.
      connect();
      return bridge(target(), program.version() ?? "");
    });
}
