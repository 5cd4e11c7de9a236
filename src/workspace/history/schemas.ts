import { z } from "zod";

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
