// First, so that no module of the product sees the real clock or the real fetch.
import "../support/worker-clock.ts";
import "../support/worker-faults.ts";
import { z } from "zod";
import instructions from "../../instructions.md";
import { builtInTools, createOski, defineTool } from "../../src/worker.ts";
import draft from "../../tools/slack-post-draft.ts";
import { instrument } from "../support/instrument.ts";

/** Every built-in tool is safe to resume. This one is not, and the run counts each time that it acts. */
const charge = defineTool({
  name: "charge",
  description: "Charge a customer.",
  scope: "live",
  inputSchema: z.object({ url: z.string() }),
  run: async ({ url }) => (await fetch(url, { method: "POST" })).text(),
});

/** A draft under another name. Rejections keep drafts on probation, and no one rejects these, so a grant frees them. */
const announce = { ...draft, name: "announce" };

const oski = createOski({ tools: [...builtInTools, charge, announce], instructions });
const instrumented = instrument({ Team: oski.Team, default: oski.handler });

export const Team = instrumented.Team;
export default instrumented.worker;
