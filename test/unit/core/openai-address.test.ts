import { expect, onTestFinished, test, vi } from "vitest";
import { openAiModel } from "../../../src/model/openai.ts";

test.each([
  ["", "/v1"],
  ["/v1/", "/v1"],
  ["/v1beta/openai", "/v1beta/openai"],
  ["/v1/chat/completions", "/v1"],
  ["/inference/chat/completions/", "/inference"],
])("a base URL with the path %j is asked under %s", async (given, base) => {
  const fetch = vi.fn(async () => Response.json({ choices: [{ message: { content: "Hello." } }] }));
  vi.stubGlobal("fetch", fetch);
  onTestFinished(vi.unstubAllGlobals);
  await openAiModel({ id: "m", baseUrl: `http://127.0.0.1${given}` }).send({ system: "", messages: [] });
  expect(String(fetch.mock.calls[0][0])).toBe(`http://127.0.0.1${base}/chat/completions`);
});
