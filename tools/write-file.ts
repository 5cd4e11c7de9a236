import { z } from "zod";
import { defineTool } from "../src/agent/tool.ts";
import { diffOf } from "../src/core/diff.ts";
import { Refusal } from "../src/core/refusal.ts";
import { MASK } from "../src/core/secrets.ts";

const masksIn = (text: string): number => text.split(MASK).length;

export default defineTool({
  name: "write_file",
  description: "Create a text file, or replace one whole. Read all of it first. The old version is kept.",
  scope: "live",
  irreversibility: "reversible",
  isSafeToResume: true,
  asksBeforeEffects: true,
  inputSchema: z.object({ file_path: z.string(), content: z.string() }),
  async preview({ file_path, content }, { files }) {
    const { path, version, text } = await files.current(file_path);
    // The model reads credentials masked, and writing its copy back would destroy them.
    if (version !== null && masksIn(content) > masksIn(text)) {
      throw new Refusal(
        "conflict",
        `${path} holds a credential that you saw as ${MASK}. A person must edit this file.`,
      );
    }
    files.requireRead({ path, version });
    return {
      summary: `${version === null ? "Create" : "Change"} ${path}`,
      target: path,
      diff: diffOf(text, content),
      binding: version,
    };
  },
  async run({ file_path, content }, { files, binding }) {
    await files.write(file_path, content, binding);
    return `Wrote ${file_path}.`;
  },
  undo: ({ file_path }, { files }) => files.undo(file_path),
});
