import { z } from "zod";
import { defineTool } from "../src/agent/tool.ts";

export default defineTool({
  name: "write_file",
  description: "Create a text file, or replace one whole. Read all of it first. The old version is kept.",
  scope: "live",
  irreversibility: "reversible",
  isSafeToResume: true,
  asksBeforeEffects: true,
  inputSchema: z.object({ file_path: z.string(), content: z.string() }),
  async preview({ file_path, content }, { files }) {
    const file = await files.current(file_path);
    const preview = files.previewChange(file, content);
    files.requireRead(file);
    return preview;
  },
  async run({ file_path, content }, { files, binding }) {
    await files.write(file_path, content, binding);
    return `Wrote ${file_path}.`;
  },
  undo: ({ file_path }, { files }) => files.undo(file_path),
});
