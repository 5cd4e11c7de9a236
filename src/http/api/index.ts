import { type Context, Hono } from "hono";
import { z } from "zod";
import { LIMITS } from "../../core/limits.ts";
import { validate } from "../../core/validate.ts";
import { teamDataRoutes } from "../../features/team-data/routes.ts";
import { requireBearer } from "../auth.ts";
import { limitBody } from "../body-limit.ts";
import { type App, askUnchecked } from "../context.ts";
import { parseJson } from "../json.ts";
import { rawRoutes } from "./raw.ts";
import type { Route } from "./route.ts";
import { ROUTES } from "./routes.ts";

const bodySchema = z.record(z.string(), z.unknown(), { error: "expected a JSON object" });

/** A URL holds only text, so a field that wants a number gets one. */
function fromUrl({ input }: Route, field: string, text: string): [string, unknown] {
  let schema: unknown = input.shape[field];
  while (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) schema = schema.unwrap();
  return [field, schema instanceof z.ZodNumber ? Number(text) : text];
}

async function inputOf(c: Context<App>, route: Route): Promise<unknown> {
  const body = route.method === "GET" ? {} : validate(bodySchema, parseJson(await c.req.text()));
  const query = Object.entries(route.query ?? {}).flatMap(([parameter, field]) => {
    const text = c.req.query(parameter);
    return text ? [fromUrl(route, field, text)] : [];
  });
  const ids = Object.entries<string>(c.req.param()).map(([field, text]) => fromUrl(route, field, text));
  return { ...body, ...Object.fromEntries([...query, ...ids]) };
}

export const apiRoutes = new Hono<App>().use(requireBearer);

for (const route of ROUTES) {
  apiRoutes.on(route.method, route.path, limitBody(LIMITS.requestBytes, "A request body"), async (c) =>
    Response.json(await askUnchecked(c, route.operation, await inputOf(c, route)), { status: route.status }),
  );
}
apiRoutes.route("/", rawRoutes).route("/", teamDataRoutes);
