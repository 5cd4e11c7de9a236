import { z } from "zod";
import { defineTool } from "../src/agent/tool.ts";

export default defineTool({
  name: "edit_file",
  description:
    "Change part of a text file, or append lines, without reading all of it. Each old must occur exactly once. Put all of a file's changes in one call.",
  scope: "live",
  irreversibility: "reversible",
  // So that a floor or a rejection holds however the change is written.
  category: "write_file",
  isSafeToResume: true,
  asksBeforeEffects: true,
  inputSchema: z.object({
    file_path: z.string(),
    edits: z
      .array(z.object({ old: z.string().min(1), new: z.string() }))
      .max(50)
      .optional(),
    append: z.string().optional(),
  }),
  async preview({ file_path, ...edit }, { files }) {
    return files.previewChange(await files.current(file_path), edit);
  },
  async run({ file_path, ...edit }, { files, binding }) {
    await files.write(file_path, edit, binding);
    return `Edited ${file_path}.`;
  },
  undo: ({ file_path }, { files }) => files.undo(file_path),
});
