import { expect, test } from "vitest";
import { z } from "zod";
import { runReadTool } from "../../../src/agent/run-read.ts";
import { actionContext, prepareContext, readContext } from "../../../src/agent/tool-context.ts";
import { createTask } from "../../../src/runtime/tasks.ts";
import { inTeam } from "./setup.ts";

const tool = {
  name: "who_asks",
  scope: "read",
  inputSchema: z.object({}),
  run: (_, { audience, origin }) => ({ audience, origin }),
};

test.each([
  ["a mention", { requesterId: "UANN", channel: "COPS", replyChannel: "COPS" }, "person", "team", "COPS"],
  [
    "a question answered in private",
    { requesterId: "UANN", channel: "CSHARED", replyChannel: "DANN" },
    "person",
    "team",
    null,
  ],
  ["a task over REST", { requesterId: "key:operator" }, "api", "everything", null],
  [
    "a person's schedule",
    { requesterId: "UANN", scheduleId: 1, replyChannel: "COPS" },
    "schedule",
    "team",
    "COPS",
  ],
  [
    "a standing job",
    { requesterId: "oski", scheduleId: 2, replyChannel: "COPS" },
    "schedule",
    "team",
    "COPS",
  ],
])("each context of %s has its audience and origin", (_name, fields, origin, askerSees, channel) =>
  inTeam([tool], (team) => {
    const task = createTask(team, { text: "Who asks?", requesterName: "someone", ...fields });
    const request = { requesterId: task.requesterId, taskId: task.id };
    const { signal } = new AbortController();
    const audience = { askerId: fields.requesterId, askerSees, room: channel && { channel } };
    for (const context of [
      readContext(team, tool, request, signal),
      actionContext(team, tool, { ...request, preview: {} }, {}, signal),
      prepareContext(team, { task, callKey: "1", signal }),
    ])
      expect(tool.run({}, context)).toEqual({ audience, origin });
  }),
);

test("a tool that a person runs outside a task answers them alone", () =>
  inTeam([tool], async (team) => {
    expect((await runReadTool(team, "UANN", "who_asks", {})).result).toEqual({
      audience: { askerId: "UANN", askerSees: "team", room: null },
      origin: "person",
    });
  }));
