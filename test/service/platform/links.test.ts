import { expect, test } from "vitest";
import { startOski } from "../../support/index.ts";
import { newAgent } from "../agents/agent.ts";

test("an agent that reaches Oski at another address does not change where people's links lead", async () => {
  const oski = await startOski();
  const agent = await newAgent(oski);
  const response = await fetch(`${oski.url.replace("127.0.0.1", "localhost")}/api/v1/actions`, {
    method: "POST",
    headers: { authorization: `Bearer ${agent.key}`, "content-type": "application/json" },
    body: JSON.stringify({ agentId: "bot", category: "deploy", action: "Deploy it" }),
  });
  expect((await response.json()).approvalUrl).toContain(oski.url);
});
