import { z } from "zod";
import { runReadTool } from "../../agent/run-read.ts";
import { describeTool, listTools } from "../../agent/tool-list.ts";
import { credential, toolDetail, toolNameInput, toolRun, toolView } from "../../agent/tool-schemas.ts";
import { actorId } from "../../core/actor.ts";
import { viewAction } from "../../gate/view.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { endpoint } from "../../runtime/operation.ts";
import { rollBack, submitTool } from "./manage.ts";
import { deleteSecret, secretNames, setSecret } from "./secrets.ts";
import { toolSourceInput } from "./source.ts";
import { disable, getGenerated, makeLive } from "./store.ts";
import { viewGenerated } from "./tool.ts";

const secretNameInput = z.strictObject({
  name: z.string().regex(/^[A-Za-z]\w{0,63}$/, "expected up to 64 letters, digits and _"),
});

const shown = {
  subject: "tool",
  versionOf: (team: TeamContext, { name }: { name: string }) => String(getGenerated(team, name).version),
};

export const toolOperations = {
  listTools: endpoint("GET /tools", "Every tool, usable or not", {
    access: "member",
    output: z.object({ tools: z.array(toolView) }),
    run: (team) => ({ tools: listTools(team) }),
  }),
  getTool: endpoint("GET /tools/:name", "A tool's schema, code and versions", {
    access: "member",
    input: toolNameInput,
    output: toolDetail,
    run: (team, _actor, { name }) => describeTool(team, name),
  }),

  addTool: endpoint("POST /tools", "Put a tool up for review", {
    access: "admin",
    input: toolSourceInput,
    output: z.object({ name: z.string(), actionId: z.string(), approvalUrl: z.string() }),
    quota: "new work",
    async run(team, actor, input) {
      const { target, actionId, approvalUrl } = viewAction(
        team,
        await submitTool(team, actorId(actor), input),
      );
      return { name: target ?? "", actionId, approvalUrl };
    },
  }),
  runTool: endpoint("POST /tools/:name/run", "Run a read tool", {
    access: "admin",
    input: toolNameInput.extend({ input: z.record(z.string(), z.unknown()).default({}) }),
    output: toolRun,
    quota: "new work",
    run: (team, actor, { name, input }) => runReadTool(team, actorId(actor), name, input),
  }),
  disableTool: endpoint("POST /tools/:name/disable", "Stop using a generated tool", {
    access: "admin",
    input: toolNameInput,
    output: toolView,
    run(team, actor, { name }) {
      disable(team, actorId(actor), getGenerated(team, name), "An admin disabled it.");
      return viewGenerated(team, getGenerated(team, name));
    },
  }),
  enableTool: endpoint("POST /tools/:name/enable", "Use a disabled tool again", {
    access: "admin",
    input: toolNameInput,
    output: toolView,
    shown,
    run(team, actor, { name }) {
      makeLive(team, actorId(actor), getGenerated(team, name));
      return viewGenerated(team, getGenerated(team, name));
    },
  }),
  rollBackTool: endpoint("POST /tools/:name/rollback", "Go back to an approved version", {
    access: "admin",
    input: toolNameInput.extend({
      version: z.int().min(1).optional().describe("Without it, the one before the live version"),
    }),
    output: toolView,
    shown,
    run(team, actor, { name, version }) {
      rollBack(team, actorId(actor), name, version);
      return viewGenerated(team, getGenerated(team, name));
    },
  }),

  listToolSecrets: endpoint("GET /tool-secrets", "The names of generated tools' secrets", {
    access: "admin",
    output: z.object({ names: z.array(z.string()) }),
    run: (team) => ({ names: secretNames(team) }),
  }),
  setToolSecret: endpoint("POST /tool-secrets", "Set a secret for generated tools", {
    access: "admin",
    input: secretNameInput.extend({ value: credential }),
    output: secretNameInput,
    quota: "new work",
    async run(team, actor, { name, value }) {
      await setSecret(team, actorId(actor), name, value);
      return { name };
    },
  }),
  deleteToolSecret: endpoint("DELETE /tool-secrets/:name", "Delete such a secret", {
    access: "admin",
    input: secretNameInput,
    output: secretNameInput,
    run(team, actor, { name }) {
      deleteSecret(team, actorId(actor), name);
      return { name };
    },
  }),
};
