import { z } from "zod";
import { type Actor, actorId } from "../core/actor.ts";
import { type Audience, audienceOf } from "../core/audience.ts";
import { audit } from "../runtime/audit.ts";
import { endpoint } from "../runtime/operation.ts";
import { md5, saveSyncRecords, source, syncRecordOperations } from "./history/sync-records.ts";
import { viewVersion } from "./history/versions.ts";
import { startReconciling } from "./reindex.ts";
import {
  fileEntry,
  historyPageInput,
  keptVersion,
  passagesView,
  searchView,
  uploadView,
  versionInput,
} from "./schemas.ts";
import type { Change } from "./store.ts";
import { filesFor, requireMayChange, workspaceOf } from "./team-workspace.ts";

const pathInput = z.strictObject({ path: z.string().describe("May hold slashes") });
const changeInput = pathInput.extend({
  expect: md5.optional().describe("Refuse with 409 unless the file has this MD5. `none` expects no file."),
  source: source.optional().describe("Record the change as this sync source's"),
});

function changeBy(
  actor: Actor,
  cause: Change["cause"],
  { expect, source }: { expect?: string; source?: string },
): Change {
  return { cause: source ? "sync" : cause, by: actorId(actor), expect: expect === "none" ? null : expect };
}

/** For names and changes, and never for text. A `files` key syncs restricted folders too. */
function keeperOf(actor: Actor): Audience {
  return actor.kind === "key" ? { ...audienceOf(actor), askerSees: "everything" } : audienceOf(actor);
}

/** A `files` key may keep the files in step, list versions and put one back, and may not read either. */
export const fileOperations = {
  listFiles: endpoint("GET /files", "List uploaded files", {
    access: "files",
    input: z.strictObject({
      after: z.string().optional().describe("The `next` of the previous page"),
    }),
    output: z.object({ files: z.array(fileEntry), next: z.string().nullable() }),
    run: (team, actor, input) => filesFor(team, keeperOf(actor)).manifest(input),
  }),

  putFile: endpoint("PUT /files/:path", "Upload a file", {
    access: "files",
    input: changeInput.extend({ body: z.union([z.instanceof(Uint8Array), z.instanceof(ReadableStream)]) }),
    output: uploadView,
    body: "application/octet-stream",
    quota: "new work",
    async run(team, actor, { path, body, ...query }) {
      await requireMayChange(team, keeperOf(actor), path);
      const change = changeBy(actor, "upload", query);
      const entry = await workspaceOf(team).put(path, body, change);
      if (query.source) saveSyncRecords(team, query.source, [{ path, md5: entry.md5 }]);
      audit(team, "file.put", {
        actor: actorId(actor),
        facts: { size: entry.size, cause: change.cause },
        content: { path: entry.path, md5: entry.md5 },
      });
      return entry;
    },
  }),

  deleteFile: endpoint("DELETE /files/:path", "Delete a file", {
    access: "files",
    input: changeInput,
    output: pathInput,
    quota: "new work",
    async run(team, actor, { path, ...query }) {
      await requireMayChange(team, keeperOf(actor), path);
      await workspaceOf(team).delete(path, changeBy(actor, "delete", query));
      if (query.source) saveSyncRecords(team, query.source, [{ path, md5: null }]);
      audit(team, "file.deleted", { actor: actorId(actor), content: { path } });
      return { path };
    },
  }),

  ...syncRecordOperations,

  // These routes are not under /files, where any name is a file's.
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
      const files = filesFor(team, keeperOf(actor));
      const lastOnly = only === "deleted";
      const { versions, next } = await files.versions(path, { after, lastOnly });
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
    input: versionInput.extend({ expect: changeInput.shape.expect }),
    output: uploadView,
    async run(team, actor, { id, expect }) {
      const { path, object } = await filesFor(team, keeperOf(actor)).openVersion(id);
      const entry = await workspaceOf(team).put(path, object.body, changeBy(actor, "restore", { expect }));
      audit(team, "file.restored", {
        actor: actorId(actor),
        facts: { size: entry.size, version: id },
        content: { path: entry.path, md5: entry.md5 },
      });
      return entry;
    },
  }),

  getFile: endpoint("GET /files/:path", "Download a file", {
    access: "admin",
    input: pathInput,
    output: "application/octet-stream",
    run: async (team, actor, { path }) => (await filesFor(team, audienceOf(actor)).get(path)).body,
  }),

  search: endpoint("GET /search", "Search the files inside the roots", {
    access: "member",
    input: z.strictObject({
      q: z.string().min(1).describe("A regular expression. Lower case matches any case."),
      glob: z.string().optional(),
      max: z.number().int().min(1).optional(),
    }),
    output: searchView,
    run: (team, actor, { q, glob, max }) =>
      filesFor(team, audienceOf(actor)).search({ query: q, glob, maxResults: max }),
  }),

  findPassages: endpoint("GET /passages", "The passages that best match plain words, best first", {
    access: "member",
    input: z.strictObject({
      q: z.array(z.string()).describe("Plain words. Repeat it for up to five wordings."),
      glob: z.string().optional(),
      maxChars: z.number().int().min(1).optional().describe("The most text in all. 8,000 by default."),
    }),
    output: passagesView,
    run: (team, actor, { q, glob, maxChars }) =>
      filesFor(team, audienceOf(actor)).passages({ queries: q, glob, maxChars }),
  }),

  reindex: endpoint("POST /search/reindex", "Rebuild the search index from R2", {
    access: "admin",
    output: z.object({ started: z.boolean() }),
    run(team) {
      workspaceOf(team).rebuildIndex();
      startReconciling(team);
      return { started: true };
    },
  }),
};
