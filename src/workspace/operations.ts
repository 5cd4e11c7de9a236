import { z } from "zod";
import { type Actor, actorId, isAdmin } from "../core/actor.ts";
import { audienceOf } from "../core/audience.ts";
import { audit } from "../runtime/audit.ts";
import { endpoint } from "../runtime/operation.ts";
import { listSyncRecords, saveSyncRecords, uploadsBeforeRecords } from "./history/sync-records.ts";
import { normalizeFolder, normalizePath } from "./paths.ts";
import { startReconciling } from "./reindex.ts";
import { fileEntry, searchView, uploadView } from "./schemas.ts";
import type { Change } from "./store.ts";
import { filesFor, workspaceOf } from "./team-workspace.ts";

/** As many records as fit a request, however long their paths. */
const SYNC_RECORDS_A_REQUEST = 500;

const md5 = z.string().min(1).max(64);
const source = z.string().min(1).max(1000);

const syncRecord = z.object({
  path: z.string(),
  source: source.describe("The folder that the file is synced from"),
  md5: md5.describe("What that folder held at its last sync, or `none` if that left no file"),
});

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

/** A `files` key may keep the files in step, and may not read them. */
export const fileOperations = {
  listFiles: endpoint("GET /files", "List uploaded files", {
    access: "files",
    input: z.strictObject({
      after: z.string().optional().describe("The `next` of the previous page"),
    }),
    output: z.object({ files: z.array(fileEntry), next: z.string().nullable() }),
    run: (team, actor, input) => filesFor(team, audienceOf(actor)).manifest(input),
  }),

  putFile: endpoint("PUT /files/:path", "Upload a file", {
    access: "files",
    input: changeInput.extend({ body: z.union([z.instanceof(Uint8Array), z.instanceof(ReadableStream)]) }),
    output: uploadView,
    body: "application/octet-stream",
    quota: "new work",
    async run(team, actor, { path, body, ...query }) {
      const change = changeBy(actor, "upload", query);
      const entry = await workspaceOf(team).put(path, body, change);
      if (query.source) saveSyncRecords(team, query.source, [{ path: normalizePath(path), md5: entry.md5 }]);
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
      await workspaceOf(team).delete(path, changeBy(actor, "delete", query));
      if (query.source) saveSyncRecords(team, query.source, [{ path: normalizePath(path), md5: null }]);
      audit(team, "file.deleted", { actor: actorId(actor), content: { path } });
      return { path };
    },
  }),

  listSyncRecords: endpoint("GET /sync-records", "What each synced file held at its last sync", {
    access: "files",
    input: z.strictObject({
      folder: z.string().default(""),
      after: z.string().default("").describe("The `next` of the previous page"),
    }),
    output: z.object({ records: z.array(syncRecord), next: z.string().nullable() }),
    run: (team, _actor, { folder, after }) => listSyncRecords(team, normalizeFolder(folder), after),
  }),

  saveSyncRecords: endpoint("POST /sync-records", "Record files as synced, without changing them", {
    access: "files",
    input: z.strictObject({
      source,
      files: z
        .array(z.strictObject({ path: z.string(), md5: md5.nullable().describe("Null forgets the file") }))
        .max(SYNC_RECORDS_A_REQUEST),
    }),
    output: z.object({ saved: z.number() }),
    run(team, _actor, { source, files }) {
      saveSyncRecords(
        team,
        source,
        files.map(({ path, md5 }) => ({ path: normalizePath(path), md5 })),
      );
      return { saved: files.length };
    },
  }),

  /** A `files` key stands for one workflow. An admin's uploads may have come from anyone, and say nothing of a folder. */
  earlierUploads: endpoint(
    "POST /sync-records/earlier",
    "What this key uploaded before syncs were recorded",
    {
      access: "files",
      input: z.strictObject({ paths: z.array(z.string()).max(SYNC_RECORDS_A_REQUEST) }),
      output: z.object({ files: z.array(syncRecord.omit({ source: true })) }),
      run: async (team, actor, { paths }) => ({
        files: isAdmin(actor) ? [] : await uploadsBeforeRecords(team, actorId(actor), paths),
      }),
    },
  ),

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
