import { z } from "zod";

export const toolSourceInput = z.strictObject({
  source: z
    .string()
    .overwrite((text) => text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"))
    .describe("One TypeScript file"),
  examples: z
    .array(z.record(z.string(), z.unknown()))
    .max(10)
    .default([])
    .describe("Each {input, expected, responses?, files?}"),
});
export type ToolSource = z.infer<typeof toolSourceInput>;
