import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { REFUSAL_STATUS } from "../core/refusal.ts";
import type { Route } from "./api/route.ts";
import { ROUTES } from "./api/routes.ts";
import { type Body, type Endpoint, OTHER_ENDPOINTS } from "./other-endpoints.ts";

const errorView = z.object({
  error: z.object({ code: z.enum(Object.keys(REFUSAL_STATUS)), message: z.string() }),
});

function toSchema(schema: z.ZodType, io: "input" | "output"): object {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return rest;
}

function toContent(body: Body, io: "input" | "output"): object {
  return typeof body === "string" ? { [body]: {} } : { "application/json": { schema: toSchema(body, io) } };
}

function idsOf(path: string): string[] {
  return path.match(/(?<=:)\w+/g) ?? [];
}

/** Splits a route's one input into what the path, the query and the body each carry. */
function toEndpoint({
  method,
  path,
  operation,
  summary,
  input,
  output,
  query = {},
  status,
}: Route): Endpoint {
  const ids = idsOf(path);
  const inUrl = [...ids, ...Object.values(query)];
  const inBody = Object.entries(input.shape).filter(([field]) => !inUrl.includes(field));
  const parameters = Object.fromEntries([
    ...ids.map((id) => [id, input.shape[id]]),
    ...Object.entries(query).map(([parameter, field]) => [parameter, input.shape[field]]),
  ]);
  const body = method !== "GET" && inBody.length > 0 ? z.strictObject(Object.fromEntries(inBody)) : undefined;
  return { method, path, id: operation, summary, parameters, body, output, status };
}

function describeEndpoint({
  path,
  id,
  summary,
  parameters = {},
  body,
  output,
  status = 200,
}: Endpoint): object {
  return {
    operationId: id,
    summary,
    parameters: Object.entries(parameters).map(([name, schema]) => ({
      name,
      in: idsOf(path).includes(name) ? "path" : "query",
      required: !schema.safeParse(undefined).success,
      schema: toSchema(schema, "input"),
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
  for (const endpoint of [...ROUTES.map(toEndpoint), ...OTHER_ENDPOINTS]) {
    const path = endpoint.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [endpoint.method.toLowerCase()]: describeEndpoint(endpoint) };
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
