import { parseBaseUrl } from "../client/transport.ts";
import { Refusal } from "../core/refusal.ts";
import type { LocalAddress } from "../dev/local/state.ts";

export interface Target {
  url: string;
  key: string;
}

interface Sources {
  /** From `--url`. */
  flag?: string;
  env: Record<string, string | undefined>;
  local: LocalAddress | null;
}

/** Pairs a URL with a key that was meant for it, or says what is missing. */
export function chooseTarget({ flag, env, local }: Sources): Target {
  const keyName = ["OSKI_API_KEY", "OSKI_ADMIN_TOKEN"].find((name) => env[name]?.trim());
  const key = keyName && env[keyName]?.trim();
  const envUrl = env.OSKI_URL?.trim() ? parseBaseUrl(env.OSKI_URL) : undefined;
  const url = flag === undefined ? envUrl : parseBaseUrl(flag);

  if (!url) {
    if (local && (!key || key === local.key)) return local;
    // Neither guess is safe: the key may be a deployment's, and the local token may do more than it.
    if (key)
      refuse(
        `${keyName} is set, but not OSKI_URL. Set it${local ? ` (the local Oski is at ${local.url})` : ""}.`,
      );
    refuse("No Oski found. Run `oski start` (`npm start` in a checkout), or set OSKI_URL and OSKI_API_KEY.");
  }
  if (key && (!envUrl || envUrl === url)) return { url, key };
  if (local && isAt(local, url)) return local;
  if (key) refuse(`${keyName} belongs to ${envUrl}, so it is not sent to ${url}. Change or unset OSKI_URL.`);
  refuse(`There is no key for ${url}. Set OSKI_API_KEY or OSKI_ADMIN_TOKEN.`);
}

export function isAt(local: LocalAddress, url: string): boolean {
  return local.url === url.replace("//localhost:", "//127.0.0.1:");
}

function refuse(message: string): never {
  throw new Refusal("invalid_input", message);
}
