import { z } from "zod";

const common = { enterprise_id: z.string(), is_enterprise_install: z.literal([true, "true"]) };

/** As a slash command, an event and an interaction each say it. */
const organisationSchema = z.union([
  z.object(common).transform((form) => form.enterprise_id),
  z
    .object({ authorizations: z.tuple([z.object(common)], z.unknown()) })
    .transform(({ authorizations }) => authorizations[0].enterprise_id),
  z
    .object({ enterprise: z.object({ id: z.string() }), is_enterprise_install: z.literal(true) })
    .transform(({ enterprise }) => enterprise.id),
]);

/** The organisation that a payload is for, if Oski is installed there as a whole. */
export function organisationOf(payload: unknown): string | undefined {
  return organisationSchema.safeParse(payload).data;
}

export interface Removal {
  cause: "app_uninstalled" | "tokens_revoked";
  atSeconds: number;
}

const removalSchema = z.object({
  event_time: z.number(),
  event: z.discriminatedUnion("type", [
    z.object({ type: z.literal("app_uninstalled") }),
    // A list under `oauth` alone is of people's own tokens.
    z.object({ type: z.literal("tokens_revoked"), tokens: z.object({ bot: z.array(z.string()).min(1) }) }),
  ]),
});

/** Undefined unless the event says that the bot's token has ended. */
export function readRemoval(envelope: unknown): Removal | undefined {
  const removal = removalSchema.safeParse(envelope).data;
  return removal && { cause: removal.event.type, atSeconds: removal.event_time };
}

const place = z.object({ id: z.string().regex(/^[TE][A-Z0-9_]+$/), name: z.string().default("") });
const grant = z.object({
  access_token: z.string(),
  refresh_token: z.string().optional(),
  authed_user: z.object({ id: z.string() }),
});

/** The answer of `oauth.v2.access`. `place` is the workspace, or the whole organisation. */
export const grantSchema = z.union([
  grant
    .extend({ is_enterprise_install: z.literal(true), enterprise: place })
    .transform(({ enterprise, ...rest }) => ({ ...rest, place: enterprise })),
  grant.extend({ team: place }).transform(({ team, ...rest }) => ({ ...rest, place: team })),
]);

/** The ids by which payloads can name the place that a token belongs to. */
export function idsOf(identity: { team_id?: string; enterprise_id?: string }): string[] {
  return [identity.team_id, identity.enterprise_id].filter((id) => typeof id === "string");
}
