import type { ToolAnnotations } from "@modelcontextprotocol/server";
import { z } from "zod";
import { noInput } from "../core/validate.ts";
import { statusView } from "../features/settings/schemas.ts";
import * as api from "../gate/schemas.ts";
import type { OperationName } from "../team/protocol.ts";

interface McpTool {
  name: string;
  title: string;
  description: string;
  operation: OperationName;
  inputSchema: z.ZodObject;
  /** Also trims the operation's output, since each field costs the agent tokens. */
  outputSchema: z.ZodObject;
  annotations: ToolAnnotations;
}

export const MCP_INSTRUCTIONS = `Oski is this team's gate. Before you do anything that changes something:
1. submit_action, saying exactly what you will do.
2. While its state is pending, wait_for_decision.
3. Act only if the state is released, and do the action as it was returned: a person may have edited it. A release can be taken back, so if time has passed, wait_for_decision once more first.
4. record_outcome, whether it worked or not. After a failure, recover gives a plan.
Reading needs no submission. Never do a rejected action another way.`;

/** Below the 60 s after which clients give up on a call. */
const DEFAULT_WAIT_SECONDS = 50;

const waitInput = api.getActionInput.extend({
  timeoutSeconds: api.getActionInput.shape.timeoutSeconds.unwrap().default(DEFAULT_WAIT_SECONDS),
});

const reads = { readOnlyHint: true, openWorldHint: false };
const records = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

// biome-ignore format: a list of fields reads best on one line
const views = {
  submitted: api.actionView.pick({ actionId: true, state: true, verdict: true, level: true, score: true, why: true, routedTo: true, effectPath: true, trustScoreAfter: true, approvalUrl: true }),
  decided: api.actionView.pick({ actionId: true, state: true, decidedBy: true, reason: true, action: true, version: true, approvalUrl: true }),
  listed: api.actionView.pick({ actionId: true, state: true, category: true, verdict: true, routedTo: true, createdAt: true }),
};

export const MCP_TOOLS: McpTool[] = [
  {
    name: "submit_action",
    title: "Ask before acting",
    description:
      "Step 1 of 3. Call this before you do anything that changes something. Oski rules on the action and does not run it. If state is released, do it and then call record_outcome. If state is pending, a person has been asked: do not act, and call wait_for_decision.",
    operation: "submitAction",
    inputSchema: api.submitInput,
    outputSchema: views.submitted,
    annotations: records,
  },
  {
    name: "wait_for_decision",
    title: "Wait for a person",
    description:
      "Step 2 of 3. Returns when a person decides or the time is up. pending: call this again. released: do exactly the returned action, which they may have edited, and then call record_outcome. rejected, expired or cancelled: do not act, in this form or another.",
    operation: "getAction",
    inputSchema: waitInput,
    outputSchema: views.decided,
    annotations: reads,
  },
  {
    name: "record_outcome",
    title: "Report how it went",
    description:
      "Step 3 of 3. Call this once after doing a released action, whether it worked or not, even if its release was taken back meanwhile. Outcomes move the trust that lets a category run without waiting. After a failure, call recover.",
    operation: "recordOutcome",
    inputSchema: api.outcomeInput,
    outputSchema: api.outcomeView,
    annotations: { ...records, idempotentHint: true },
  },
  {
    name: "get_routing",
    title: "Choose a role",
    description:
      "Chooses which role should do a piece of work. It allows nothing, and submit_action already returns a role as routedTo.",
    operation: "route",
    inputSchema: api.routingInput,
    outputSchema: api.routingView,
    annotations: reads,
  },
  {
    name: "recover",
    title: "Plan after a failure",
    description:
      "Gives a plan for a released action that failed: retryWith, rollback or escalate. A retry or a rollback is a new action, so submit it first. On escalate, stop and tell a person.",
    operation: "recoverAction",
    inputSchema: api.recoverInput,
    outputSchema: api.recoveryPlan,
    annotations: { ...records, idempotentHint: true },
  },
  {
    name: "status",
    title: "Your actions and trust",
    description: "Your recent actions, how many wait for a person, and your trust in each category.",
    operation: "status",
    inputSchema: noInput,
    outputSchema: statusView
      .pick({ pendingCount: true, trust: true })
      .extend({ recent: z.array(views.listed) }),
    annotations: reads,
  },
];
