import { z } from "zod";
import { type Actor, actorId, isAdmin } from "../core/actor.ts";
import { noInput } from "../core/validate.ts";
import { audit } from "../runtime/audit.ts";
import { operation } from "../runtime/operation.ts";
import { listSyncRecords, saveSyncRecords, uploadsBeforeRecords } from "./history/sync-records.ts";
import {
  changeQuery,
  earlierUploadsInput,
  saveSyncRecordsInput,
  syncRecordsInput,
} from "./history/sync-schemas.ts";
import { normalizeFolder, normalizePath } from "./paths.ts";
import { startReconciling } from "./reindex.ts";
import { listFilesInput, pathInput, searchInput } from "./schemas.ts";
import type { Change } from "./store.ts";
import { workspaceOf } from "./team-workspace.ts";

const changeInput = pathInput.extend(changeQuery.shape);
const putInput = changeInput.extend({
  body: z.union([z.instanceof(Uint8Array), z.instanceof(ReadableStream)]),
});

function changeBy(
  actor: Actor,
  cause: Change["cause"],
  { expect, source }: z.output<typeof changeQuery>,
): Change {
  return { cause: source ? "sync" : cause, by: actorId(actor), expect: expect === "none" ? null : expect };
}

/** A `files` key may keep the files in step, and may not read them. */
export const fileOperations = {
  listFiles: operation("files", listFilesInput, (team, _actor, input) => workspaceOf(team).manifest(input)),

  putFile: operation("files", putInput, async (team, actor, { path, body, ...query }) => {
    const change = changeBy(actor, "upload", query);
    const entry = await workspaceOf(team).put(path, body, change);
    if (query.source) saveSyncRecords(team, query.source, [{ path: normalizePath(path), md5: entry.md5 }]);
    audit(team, "file.put", {
      actor: actorId(actor),
      facts: { size: entry.size, cause: change.cause },
      content: { path: entry.path, md5: entry.md5 },
    });
    return entry;
  }),

  deleteFile: operation("files", changeInput, async (team, actor, { path, ...query }) => {
    await workspaceOf(team).delete(path, changeBy(actor, "delete", query));
    if (query.source) saveSyncRecords(team, query.source, [{ path: normalizePath(path), md5: null }]);
    audit(team, "file.deleted", { actor: actorId(actor), content: { path } });
    return { path };
  }),

  listSyncRecords: operation("files", syncRecordsInput, (team, _actor, { folder, after }) =>
    listSyncRecords(team, normalizeFolder(folder), after),
  ),

  saveSyncRecords: operation("files", saveSyncRecordsInput, (team, _actor, { source, files }) => {
    saveSyncRecords(
      team,
      source,
      files.map(({ path, md5 }) => ({ path: normalizePath(path), md5 })),
    );
    return { saved: files.length };
  }),

  /** A `files` key stands for one workflow. An admin's uploads may have come from anyone, and say nothing of a folder. */
  earlierUploads: operation("files", earlierUploadsInput, async (team, actor, { paths }) => ({
    files: isAdmin(actor) ? [] : await uploadsBeforeRecords(team, actorId(actor), paths),
  })),

  getFile: operation("admin", pathInput, async (team, _actor, { path }) => {
    const { body, size } = await workspaceOf(team).get(path);
    return { body, size };
  }),

  search: operation("member", searchInput, (team, _actor, input) => workspaceOf(team).search(input)),

  reindex: operation("admin", noInput, (team) => {
    workspaceOf(team).rebuildIndex();
    startReconciling(team);
    return { started: true };
  }),
};
