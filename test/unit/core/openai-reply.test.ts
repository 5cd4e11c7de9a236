import { expect, test } from "vitest";
import { ReplyReader } from "../../../src/model/openai-reply.ts";
import { toChatRequest } from "../../../src/model/openai-request.ts";

function read(deltas, onText?) {
  const reader = new ReplyReader(onText);
  for (const delta of deltas) reader.add({ choices: [{ delta }] });
  reader.add({ choices: [{ delta: {}, finish_reason: "stop" }] });
  return reader.finish("here", []);
}

const piece = (index, id, name, json) => ({
  tool_calls: [{ index, id, function: { name, arguments: json } }],
});

test.each([
  [
    "interleaved",
    [
      [0, "a", "f", '{"n"'],
      [1, "b", "f", '{"n"'],
      [0, null, null, ":1}"],
      [1, "", "", ":2}"],
    ],
  ],
  [
    "with no index or id",
    [
      [undefined, "", "f", '{"n":'],
      [undefined, "", "", "1}"],
      [undefined, "", "f", '{"n":2}'],
    ],
  ],
  [
    "with the name in each piece",
    [
      [0, "a", "f", '{"n":'],
      [0, "a", "f", "1}"],
      [0, "a", "f", ""],
      [1, "a", "f", '{"n":2}'],
    ],
  ],
  [
    "with a new id in each piece",
    [
      [0, "a", "f", '{"n":'],
      [0, "b", "f", "1}"],
      [1, "c", "f", '{"n":2}'],
    ],
  ],
  [
    "opened empty, under one index and no id",
    [
      [0, "", "f", ""],
      [0, "", "", '{"n":1}'],
      [0, "", "f", ""],
      [0, "", "", '{"n":2}'],
    ],
  ],
  [
    "as objects, with ids that others refuse",
    [
      [0, "functions.f:0", "f", { n: 1 }],
      [0, "x".repeat(41), "f", { n: 2 }],
    ],
  ],
])("two calls that come %s stay two", (_how, pieces) => {
  const { parts, stop } = read(pieces.map((fields) => piece(...fields)));
  const id = expect.stringMatching(/^\w{1,40}$/);
  expect(parts).toEqual([1, 2].map((n) => ({ kind: "call", id, name: "f", input: { n } })));
  expect([stop, parts[0].id === parts[1].id]).toEqual(["calls", false]);
});

test.each([
  ["<think>a > b</think>\n\nYes <think> stays.", "Yes <think> stays."],
  ["<thing> one", "<thing> one"],
  ["<", "<"],
  ["    indented", "    indented"],
  ["<think>cut off", ""],
])("thoughts are neither shown nor kept, however %j is cut", (content, text) => {
  for (let size = 1; size <= content.length; size++) {
    const shown = [];
    const pieces = content.match(new RegExp(`.{1,${size}}`, "gs")).map((content) => ({ content }));
    const { parts } = read(pieces, (more) => shown.push(more));
    expect([shown.join(""), parts[0]?.text ?? ""]).toEqual([text, text]);
  }
});

test.each([
  ["They want a date.\n</think>\n\nOn Friday.", "On Friday."],
  ["I should search.\n</think>", ""],
  ["It ends with `</think>`.\nThat is all.", "It ends with `</think>`.\nThat is all."],
  ["Like this:\n<think>\nHm.\n</think>\nHello.", "Like this:\n<think>\nHm.\n</think>\nHello."],
])("thoughts that the server's template opened are not kept, in %j", (content, text) => {
  const { parts } = read([...content].map((content) => ({ content })));
  expect(parts[0]?.text ?? "").toBe(text);
});

test("reasoning and signatures go back to the server that wrote them, and to no other", () => {
  const detail = { type: "reasoning.text", index: 0 };
  const extra_content = { google: { thought_signature: "signed" } };
  const { parts } = read([
    { reasoning: "So ", reasoning_details: [{ ...detail, text: "So " }] },
    { reasoning: "be it.", reasoning_details: [{ ...detail, text: "be it." }] },
    { reasoning_details: [{ ...detail, signature: "whole" }] },
    { tool_calls: [{ index: 0, id: "a", function: { name: "f" }, extra_content }] },
  ]);
  const request = { system: "", messages: [{ role: "model", parts: JSON.parse(JSON.stringify(parts)) }] };
  const sentTo = (server) => toChatRequest(request, { server, quirks: new Set() }).messages[1];
  expect(sentTo("here")).toMatchObject({
    reasoning: "So be it.",
    reasoning_details: [{ ...detail, text: "So be it.", signature: "whole" }],
    tool_calls: [{ extra_content }],
  });
  expect(JSON.stringify(sentTo("elsewhere"))).not.toMatch(/reasoning|signed/);
});

test.each([
  [{ prompt_tokens: 0, completion_tokens: 0 }, undefined],
  [{ prompt_tokens: 10 }, undefined],
  [
    {
      prompt_tokens: 10,
      completion_tokens: 1,
      total_tokens: 30,
      prompt_tokens_details: { cached_tokens: 4, cache_write_tokens: 5 },
    },
    { inputTokens: 1, outputTokens: 20, cacheReadTokens: 4, cacheWriteTokens: 5 },
  ],
])("the usage %j counts as %j", (usage, counted) => {
  const reader = new ReplyReader();
  reader.add({ usage });
  expect(reader.usage).toEqual(counted);
});

test.each([undefined, "error"])("a reply that finishes with %s is broken, not an answer", (finish_reason) => {
  const reader = new ReplyReader();
  reader.add({ choices: [{ delta: { content: "Half" }, finish_reason }] });
  expect(() => reader.finish("here", [])).toThrow("broke off");
});
