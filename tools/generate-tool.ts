import { z } from "zod";
import { defineTool } from "../src/agent/tool.ts";
import { toolSourceInput } from "../src/features/generated-tools/source.ts";

const requestSchema = z.object({
  name: z
    .string()
    .regex(/^[a-z][a-z0-9_]{0,63}$/)
    .describe("A generated tool's name, to revise it, or a new one"),
  spec: z
    .string()
    .trim()
    .min(1)
    .max(8000)
    .describe("Its input, its result, and the files or URLs that it uses. The writer sees only this."),
});

/** The action is the review: its input is the code, so an edit is tested and shown again. */
export default defineTool({
  name: "generate_tool",
  description:
    "Have a tool written when find_tools has none for the job. It can compute, read files and call web APIs. Once an admin approves it, use call_tool.",
  scope: "draft",
  irreversibility: "irreversible",
  isSafeToResume: true,
  asksBeforeEffects: true,
  isOffered: (settings) => settings.OSKI_ENABLE_CODEGEN,
  preparation: {
    requestSchema,
    prepare: ({ name, spec }: z.infer<typeof requestSchema>, { writeTool }) => writeTool(name, spec),
  },
  inputSchema: toolSourceInput,
  preview: (source, { tools }) => tools.review(source),
  run: async (source, { tools }) => `Ready for call_tool: ${JSON.stringify(await tools.install(source))}`,
});
