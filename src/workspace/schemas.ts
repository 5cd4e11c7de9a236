import { z } from "zod";

export const fileEntry = z.object({
  path: z.string(),
  size: z.number(),
  md5: z.string(),
  modifiedAt: z.number().describe("Milliseconds since 1970"),
});

export const uploadView = fileEntry.extend({
  warning: z.string().optional().describe("Why its text cannot be read"),
});

export const searchView = z.object({
  results: z.array(
    z.object({ path: z.string(), line: z.number(), text: z.string(), place: z.string().optional() }),
  ),
  truncated: z.boolean(),
  note: z.string().optional(),
});
