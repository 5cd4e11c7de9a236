import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { Refusal } from "../../core/refusal.ts";
import type { Vars } from "../../dev/local/runtime.ts";
import { note } from "../output.ts";

export type Ask = (question: string) => Promise<string>;

interface Shape {
  pattern: RegExp;
  expected: string;
}

const PLAIN: Shape = { pattern: /^[!-~]+$/, expected: "one word of plain characters" };
const LONG: Shape = { pattern: /^[!-~]{32,}$/, expected: "32 or more plain characters" };

/** The secrets that the environment may give. The shapes catch a value pasted into the wrong place. */
const SHAPES = {
  OSKI_ADMIN_TOKEN: LONG,
  OSKI_SECRET_KEY: LONG,
  ANTHROPIC_API_KEY: PLAIN,
  OPENAI_API_KEY: PLAIN,
  OSKI_SLACK_SIGNING_SECRET: { pattern: /^(?!xox|xapp)[!-~]+$/, expected: "the Signing Secret, not a token" },
  OSKI_SLACK_BOT_TOKEN: { pattern: /^xoxb-[!-~]+$/, expected: "a bot token, which starts with xoxb-" },
  OSKI_SLACK_CLIENT_ID: PLAIN,
  OSKI_SLACK_CLIENT_SECRET: PLAIN,
} satisfies Record<string, Shape>;

export type SecretName = keyof typeof SHAPES;

/** Those in the environment that the Worker lacks. */
export function takeSecrets(env: Vars, present: Set<string>): Record<string, string> {
  const taken: Record<string, string> = {};
  for (const [name, { pattern, expected }] of Object.entries(SHAPES)) {
    const value = env[name]?.trim();
    if (!value) continue;
    if (present.has(name)) note(`Kept the stored ${name}. To replace it: npx wrangler secret put ${name}`);
    else if (pattern.test(value)) taken[name] = value;
    else throw new Refusal("invalid_input", `${name} in the environment must be ${expected}.`);
  }
  return taken;
}

/** Asks until the answer has the right shape. An empty answer leaves the secret for a later run. */
export async function askFor(name: SecretName, label: string, ask: Ask): Promise<string | undefined> {
  const { pattern, expected } = SHAPES[name];
  for (;;) {
    const answer = (await ask(`${label} (hidden; Enter skips): `)).trim();
    if (answer === "" || pattern.test(answer)) return answer || undefined;
    note(`That must be ${expected}.`, "yellow");
  }
}

export function makeSecret(): string {
  return randomBytes(32).toString("base64url");
}

/**
 * Cloudflare never gives a secret back, so the token is on disk before it is sent. One that a failed run
 * left there is used again.
 */
export function saveAdminToken(file: string, url: string): string {
  const saved = existsSync(file) && parseEnv(readFileSync(file, "utf8")).OSKI_ADMIN_TOKEN;
  if (saved) return saved;
  const token = `oski_${makeSecret()}`;
  appendFileSync(file, `export OSKI_URL='${url}'\nexport OSKI_ADMIN_TOKEN='${token}'\n`, {
    mode: 0o600,
    flush: true,
  });
  return token;
}
