import { z } from "zod";
import { defineTool } from "../src/agent/tool.ts";
import { tagged } from "../src/core/text.ts";

export default defineTool({
  name: "read_file",
  description:
    "Read one of the team's files: text, PDF, Word, Excel or an image. A long file comes in parts, the first with an outline by line.",
  scope: "read",
  inputSchema: z.object({
    file_path: z.string(),
    start_line: z.int().min(1).optional(),
    max_lines: z.int().min(1).optional(),
  }),
  async run({ file_path, start_line, max_lines }, { files }) {
    const reading = await files.read(file_path, {
      startLine: start_line,
      maxLines: max_lines,
      withOverview: true,
    });
    if (reading.kind === "media") return reading;
    if (reading.kind === "description") return reading.text;
    const { text, startLine, endLine, more, overview } = reading;
    const file = tagged("file", text, {
      path: file_path,
      lines: `${startLine}-${endLine}`,
      total_lines: `${overview?.isWhole ? "" : "at least "}${overview?.lineCount}`,
    });
    const outline = more && startLine === 1 && overview?.outline && tagged("outline", overview.outline);
    return [file, more, outline].filter(Boolean).join("\n");
  },
});
