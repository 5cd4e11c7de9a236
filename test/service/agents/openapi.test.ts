import { expect, test } from "vitest";
import { z } from "zod";
import { shareOski } from "../../support/index.ts";

const oski = shareOski();
const describeApi = async () => (await oski.api("GET", "/openapi.json", undefined, null)).body;

test("the document needs no key, and each of its routes is served", async () => {
  const { key } = (await oski.api("POST", "/keys", { name: "reader" })).body;
  const operations = Object.entries((await describeApi()).paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, route: `${method} ${path}` })),
  );
  for (const { route } of operations) {
    const [method, path] = route.split(" ");
    const { body } = await oski.api(
      method.toUpperCase(),
      path.replace(/\{\w+\}/g, "1"),
      method === "get" ? undefined : { unknown: true },
      key,
    );
    expect(body?.error?.message ?? "", route).not.toContain("There is no route");
  }
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
  for (const { route, parameters } of operations) {
    const ids = parameters.filter((parameter) => parameter.in === "path" && parameter.required);
    expect(ids.map(({ name }) => `{${name}}`)).toEqual(route.match(/\{\w+\}/g) ?? []);
  }
});

test("real answers fit the documented schemas, and a body leaves out what its path holds", async () => {
  const { paths } = await describeApi();
  const { actionId } = (await oski.api("POST", "/actions", { agentId: "a", category: "c", action: "Do it" }))
    .body;
  const { id } = (await oski.api("POST", "/keys", { name: "a" })).body;
  for (const [method, path, body] of [
    ["post", "/actions/{actionId}/decision", { decision: "approve" }],
    ["post", "/actions/{actionId}/outcome", { success: true }],
    ["post", "/tasks", { text: "hello" }],
    ["delete", "/keys/{id}"],
    ["put", "/files/{path}", "text"],
    ["put", "/instructions", "Be brief."],
    ...["/actions", "/status", "/trust", "/keys", "/files", "/settings", "/audit/verify"].map((route) => [
      "get",
      route,
    ]),
  ]) {
    const route = path.replace("{actionId}", actionId).replace("{id}", id).replace("{path}", "a.md");
    const answer = await oski.api(method.toUpperCase(), route, body);
    const { responses, requestBody } = paths[path][method];
    const problemWith = (content, value) =>
      z.fromJSONSchema(content["application/json"].schema).safeParse(value).error;
    expect(problemWith(responses[answer.status].content, answer.body), path).toBeUndefined();
    if (typeof body === "object") expect(problemWith(requestBody.content, body), path).toBeUndefined();
  }
});
