import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import { SETTING_NAMES } from "../../core/settings.ts";
import type { Vars } from "./runtime.ts";

/** Oski's settings among environment variables. The others are no business of the Worker's. */
export function settingsIn(env: Vars): Vars {
  // Beside OSKI_URL, the admin token is that deployment's.
  const names = SETTING_NAMES.filter((name) => !(name === "OSKI_ADMIN_TOKEN" && env.OSKI_URL));
  return withoutBlanks(Object.fromEntries(names.map((name) => [name, env[name]])));
}

/** All of a project's .dev.vars, since its own tools may have settings there. */
export function readDevVars(folder: string): Vars {
  const file = path.join(folder, ".dev.vars");
  return existsSync(file) ? withoutBlanks(parseEnv(new TextDecoder().decode(readFileSync(file)))) : {};
}

function withoutBlanks(vars: Vars): Vars {
  return Object.fromEntries(Object.entries(vars).filter(([, value]) => value?.trim()));
}
