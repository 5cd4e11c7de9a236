import type { Command } from "commander";
import { OskiClient } from "../client/client.ts";
import { findLocal } from "../dev/local/state.ts";
import { print } from "./output.ts";
import { chooseTarget, type Target } from "./target.ts";

export { listing, note, print, printContent, quote, table } from "./output.ts";

/** `--url` and `--json` belong to the program, so no command may declare them again. */
export interface Context {
  /** The Oski to talk to, and its key. It throws if there is none. */
  target(): Target;
  /** Its client. `call("GET /tools/:name", { name })` reaches any route under /api/v1, typed. */
  connect(): OskiClient;
  isJson(): boolean;
  /** Prints the data with `--json`, and the text without. */
  show(data: unknown, text: string): void;
}

/** Call it while registering, and its functions inside an action, when the flags have been read. */
export function contextOf(command: Command): Context {
  const flags = (): { url?: string; json?: boolean } => command.optsWithGlobals();
  const isJson = (): boolean => flags().json === true;
  const target = (): Target =>
    chooseTarget({ flag: flags().url, env: process.env, local: findLocal(process.env.OSKI_STATE_DIR) });
  return {
    target,
    connect: () => new OskiClient({ ...target(), agentId: "cli" }),
    isJson,
    show(data, text) {
      if (isJson()) print(JSON.stringify(data, null, 2));
      else if (text !== "") print(text);
    },
  };
}
