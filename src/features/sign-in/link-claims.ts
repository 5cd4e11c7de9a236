import { z } from "zod";
import { MINUTE_MS } from "../../core/time.ts";

export const LOGIN_LINK_MS = 10 * MINUTE_MS;

/** What a sign-in link says. `nonce` is claimed when the link is used, so it works once. */
export const loginClaims = z.object({
  team: z.string(),
  person: z.string(),
  next: z.string(),
  nonce: z.string(),
  /** A sign-out ends the links that were made before it. */
  madeAt: z.number(),
});
