import { Refusal } from "../core/refusal.ts";
import { type ClientOptions, OskiClient } from "./client.ts";
import { OskiError } from "./errors.ts";

const OLDEST_NODE = "22.19";

export interface LocalOptions extends Pick<ClientOptions, "agentId"> {
  /** Holds trust, actions, files, the audit log and the generated secrets. The default is `.oski`. */
  stateDir?: string;
  /** Oski's settings, over those in the environment. `undefined` unsets one. */
  settings?: Record<string, string | undefined>;
  /** The default is any free port. */
  port?: number;
  /** Another Worker's wrangler.toml, such as that of a project with tools of its own. */
  config?: string;
  onLog?: (line: string, level: string) => void;
}

export type LocalClient = OskiClient & AsyncDisposable & { stop(): Promise<void> };

/** An older Node fails while it loads the runtime, with an error that names no cause. */
function requireRecentNode(): void {
  const { node } = process.versions;
  if (node.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0) {
    throw new OskiError(
      "misconfigured",
      `startLocal needs Node ${OLDEST_NODE} or newer, and this is ${node}.`,
    );
  }
}

/** Runs the real Worker on this machine, and returns its admin's client. */
export async function startLocal({ agentId, settings, ...options }: LocalOptions = {}): Promise<LocalClient> {
  requireRecentNode();
  // Imported late: the runtime is large, and most programs only need the client.
  const [{ startLocalOski }, { settingsIn }] = await Promise.all([
    import("../dev/local/oski.ts"),
    import("../dev/local/settings.ts"),
  ]);
  const { url, key, stop } = await startLocalOski({
    ...options,
    settings: { ...settingsIn(process.env), ...settings },
  }).catch((cause) => {
    throw cause instanceof Refusal ? new OskiError(cause.code, cause.message, { cause }) : cause;
  });
  return Object.assign(new OskiClient({ url, key, agentId }), { stop, [Symbol.asyncDispose]: stop });
}
