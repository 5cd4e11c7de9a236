import { z } from "zod";
import { defineTool } from "../src/agent/tool.ts";
import { tagged } from "../src/core/text.ts";
import { formatPassages } from "../src/workspace/passages/format.ts";

const ADVICE = "Try other words, or search_code for exact text.";

export default defineTool({
  name: "search",
  description: "Find the passages of the team's files that best match plain words. Matches file names too.",
  scope: "read",
  inputSchema: z.object({
    queries: z.array(z.string()).min(1).max(5).describe("Different wordings, in the files' language"),
    glob: z.string().optional(),
  }),
  async run({ queries, glob }, { files }) {
    const { passages, isGoodMatch, note } = await files.passages({ queries, glob });
    const found =
      passages.length === 0
        ? [`No matches. ${ADVICE}`]
        : [tagged("passages", formatPassages(passages)), !isGoodMatch && `These are weak matches. ${ADVICE}`];
    return [...found, note].filter(Boolean).join("\n");
  },
});
