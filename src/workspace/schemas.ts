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

export const pathInput = z.strictObject({ path: z.string() });
export const listFilesInput = z.strictObject({
  after: z.string().optional().describe("The `next` of the previous page"),
});
export const fileList = z.object({ files: z.array(fileEntry), next: z.string().nullable() });

export const searchInput = z.strictObject({
  query: z.string().min(1).describe("A regular expression. Lower case matches any case."),
  glob: z.string().optional(),
  maxResults: z.number().int().min(1).optional(),
});

export const searchView = z.object({
  results: z.array(
    z.object({ path: z.string(), line: z.number(), text: z.string(), place: z.string().optional() }),
  ),
  truncated: z.boolean(),
  note: z.string().optional(),
});
