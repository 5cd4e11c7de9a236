import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { REFUSAL_STATUS } from "../core/refusal.ts";
import type { Content, Route } from "../runtime/route.ts";
import { ROUTES } from "./api/index.ts";
import { layoutOf } from "./api/route.ts";

const errorView = z.object({
  error: z.object({ code: z.enum(Object.keys(REFUSAL_STATUS)), message: z.string() }),
});

function toSchema(schema: z.ZodType, io: "input" | "output"): object {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return rest;
}

function toContent(body: Content, io: "input" | "output"): object {
  return typeof body === "string" ? { [body]: {} } : { "application/json": { schema: toSchema(body, io) } };
}

function describeRoute(route: Route & { name: string }): object {
  const { name, summary, input, output, status = 200 } = route;
  const { ids, query, json } = layoutOf(route);
  const fields = Object.fromEntries(json.map((field) => [field, input.shape[field]]));
  const body = json.length > 0 ? z.strictObject(fields) : route.body;
  return {
    operationId: name,
    summary,
    parameters: [...ids, ...query].map((field) => ({
      name: field,
      in: ids.includes(field) ? "path" : "query",
      required: !input.shape[field].safeParse(undefined).success,
      schema: toSchema(input.shape[field], "input"),
    })),
    requestBody: body && { required: true, content: toContent(body, "input") },
    responses: {
      [status]: { description: "Done", content: toContent(output, "output") },
      default: { $ref: "#/components/responses/Refusal" },
    },
  };
}

/** OpenAPI 3.1, whose schemas are JSON Schema as zod writes it. */
export function describeApi(origin: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of ROUTES) {
    const { method, path } = layoutOf(route);
    const template = path.replace(/:(\w+)/g, "{$1}");
    paths[template] = { ...paths[template], [method.toLowerCase()]: describeRoute(route) };
  }
  const description = "400 invalid input, 401, 403, 404, 409 a conflict, 413, 429, 500 a bad setting, or 503";
  return {
    openapi: "3.1.0",
    info: { title: "Oski", version: manifest.version, description: manifest.description },
    servers: [{ url: `${origin}/api/v1` }],
    security: [{ key: [] }],
    paths,
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer", description: "A key, or the admin token" } },
      responses: { Refusal: { description, content: toContent(errorView, "output") } },
    },
  };
}
