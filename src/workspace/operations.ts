import { z } from "zod";
import { type Actor, actorId } from "../core/actor.ts";
import { audienceOf } from "../core/audience.ts";
import { audit } from "../runtime/audit.ts";
import { endpoint } from "../runtime/operation.ts";
import { md5, saveSyncRecords, source, syncRecordOperations } from "./history/sync-records.ts";
import { startReconciling } from "./reindex.ts";
import { fileEntry, searchView, uploadView } from "./schemas.ts";
import type { Change } from "./store.ts";
import { filesFor, workspaceOf } from "./team-workspace.ts";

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
      await workspaceOf(team).delete(path, changeBy(actor, "delete", query));
      if (query.source) saveSyncRecords(team, query.source, [{ path, md5: null }]);
      audit(team, "file.deleted", { actor: actorId(actor), content: { path } });
      return { path };
    },
  }),

  ...syncRecordOperations,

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
