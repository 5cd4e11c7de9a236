import { z } from "zod";
import { actorId } from "../../core/actor.ts";
import { audienceOf } from "../../core/audience.ts";
import { audit } from "../../runtime/audit.ts";
import { endpoint } from "../../runtime/operation.ts";
import { normalizeFolder } from "../paths.ts";
import { historyPageInput, keptVersion, uploadView, versionInput } from "../schemas.ts";
import { filesFor, workspaceOf } from "../team-workspace.ts";
import type { KeptVersion } from "./tables.ts";

export function viewVersion(version: KeptVersion): z.output<typeof keptVersion> {
  const { id, size, md5, cause, by, keptAt, expiresAt } = version;
  const times = { keptAt: new Date(keptAt).toISOString(), expiresAt: new Date(expiresAt).toISOString() };
  return { id, size, md5, cause, by, ...times };
}

// The routes are not under /files, where any name is a file's.
/** A `files` key may list versions and put one back, and may not read them. */
export const fileHistoryOperations = {
  fileHistory: endpoint("GET /file-history", "What was replaced or deleted, newest first", {
    access: "files",
    input: historyPageInput.extend({
      path: z.string().default("").describe("A file or a folder; all files by default"),
      only: z.enum(["deleted"]).optional().describe("The last version of each file that is gone"),
    }),
    output: z.object({
      versions: z.array(keptVersion.extend({ path: z.string() })),
      next: z.number().nullable(),
    }),
    async run(team, actor, { path, only, after }) {
      const files = filesFor(team, audienceOf(actor));
      const lastOnly = only === "deleted";
      const { versions, next } = await files.versions(normalizeFolder(path), { after, lastOnly });
      const present = lastOnly ? await files.paths() : new Set();
      const shown = versions.filter((version) => !present.has(version.path));
      return {
        versions: shown.map((version) => ({ path: version.path ?? "", ...viewVersion(version) })),
        next,
      };
    },
  }),

  getFileVersion: endpoint("GET /file-history/:id", "Download an earlier version", {
    access: "admin",
    input: versionInput,
    output: "application/octet-stream",
    run: async (team, actor, { id }) => (await filesFor(team, audienceOf(actor)).openVersion(id)).object.body,
  }),

  restoreFile: endpoint("POST /file-history/:id/restore", "Put a version of a file back", {
    access: "files",
    input: versionInput,
    output: uploadView,
    async run(team, actor, { id }) {
      const { path, object } = await filesFor(team, audienceOf(actor)).openVersion(id);
      const entry = await workspaceOf(team).put(path, object.body, { cause: "restore", by: actorId(actor) });
      audit(team, "file.restored", {
        actor: actorId(actor),
        facts: { size: entry.size, version: id },
        content: { path: entry.path, md5: entry.md5 },
      });
      return entry;
    },
  }),
};
