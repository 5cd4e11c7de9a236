import { Refusal } from "../../core/refusal.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { reveal } from "../generated-tools/secrets.ts";
import type { Connection } from "./tables.ts";

interface Credential {
  scheme?: string;
  token?: string;
}

/** Takes a token as people copy it from a server's docs: after its scheme, or for Basic as `user:secret`. */
export function readCredential(given: Credential): Credential {
  if (!given.token) {
    if (given.scheme) throw new Refusal("invalid_input", "A scheme needs a token to go with it.");
    return {};
  }
  const [, pasted, token = given.token] = /^((?:\w+-)?Bearer|Basic|Token) +(\S+)$/i.exec(given.token) ?? [];
  const scheme = given.scheme ?? pasted;
  return { scheme, token: scheme?.toLowerCase() === "basic" && token.includes(":") ? btoa(token) : token };
}

export async function authorizationOf(
  team: TeamContext,
  { sealedToken, scheme }: Connection,
): Promise<Record<string, string>> {
  if (!sealedToken) return {};
  const token = await reveal(team, sealedToken);
  if (scheme?.toLowerCase() === "basic") {
    // The server decodes it, so it could also repeat the secret in the clear.
    const secret = Buffer.from(token, "base64")
      .toString()
      .replace(/^[^:]*:/, "");
    if (secret && !team.secrets.includes(secret)) team.secrets.push(secret);
  }
  return { authorization: `${scheme ?? "Bearer"} ${token}` };
}

/** Why a server answered 401, from its WWW-Authenticate header. Many that offer OAuth take a token as well. */
export function explainChallenge(challenge: string | null): string {
  if (challenge?.includes("resource_metadata=")) {
    return "it wants a valid token, and offers sign-in by OAuth, which Oski does not support. If it also takes API tokens, connect it with one, under the scheme that its docs name";
  }
  const scheme = /^[\w-]{1,40}/.exec(challenge ?? "")?.[0];
  return `it wants a valid token${scheme ? `, under the scheme ${scheme}` : ""}`;
}
