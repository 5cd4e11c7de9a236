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
    z.object({
      path: z.string(),
      line: z.number(),
      text: z.string(),
      /** "page 3" or "sheet Budget"; in or after a very long line, where to start reading. */
      place: z.string().optional(),
    }),
  ),
  truncated: z.boolean(),
  /** Why the answer is incomplete, or which files could not be searched. */
  note: z.string().optional(),
});

const foundPassage = z.object({
  path: z.string(),
  heading: z.string().describe("The headings above it, joined by ` > `"),
  startLine: z.number(),
  endLine: z.number(),
  place: z.string().nullable().describe("Such as `page 3` or `sheet Budget`"),
  text: z.string().describe("Rows come after their table's header. Empty for a file that has no text."),
});

export const passagesView = z.object({
  passages: z.array(foundPassage),
  isGoodMatch: z
    .boolean()
    .describe("False for small talk, and when the passages have little of what was asked"),
  note: z.string().optional().describe("Why the answer is incomplete"),
});

export type FoundPassage = z.output<typeof foundPassage>;
export type FoundPassages = z.output<typeof passagesView>;
export type FileEntry = z.output<typeof fileEntry>;
export type SavedFile = z.output<typeof uploadView>;
export type SearchResult = z.output<typeof searchView>;

export const CHANGE_CAUSES = ["upload", "delete", "sync", "write", "undo", "restore"] as const;

/** What replaces or deletes a file. */
export interface FileChange {
  cause: (typeof CHANGE_CAUSES)[number];
  /** A person's id, `key:` and a name, or the id of an action. */
  by: string;
}

export const keptVersion = z.object({
  id: z.number(),
  size: z.number(),
  md5: z.string(),
  cause: z.enum(CHANGE_CAUSES).describe("What replaced or deleted it"),
  by: z.string().describe("A person's id, `key:` and a name, or the id of an action"),
  keptAt: z.iso.datetime(),
  expiresAt: z.iso.datetime(),
});

export const historyPageInput = z.strictObject({
  after: z.number().int().optional().describe("The `next` of the previous page"),
});
export const versionInput = z.strictObject({ id: z.number().int().describe("From the history") });
