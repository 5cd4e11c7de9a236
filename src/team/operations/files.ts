import { z } from "zod";
import { workspaceOf } from "../../agent/context.ts";
import { actorId } from "../../core/actor.ts";
import { listFilesInput, pathInput, searchInput } from "../../core/api/files.ts";
import { noInput } from "../../core/api/team.ts";
import { audit } from "../../db/audit.ts";
import { startReconciling } from "../reindex.ts";
import { operation } from "./operation.ts";

const putInput = pathInput.extend({
  body: z.union([z.instanceof(Uint8Array), z.instanceof(ReadableStream)]),
});

/** A `files` key may keep the files in step, and may not read them. */
export const fileOperations = {
  listFiles: operation("files", listFilesInput, (team, _actor, input) => workspaceOf(team).manifest(input)),

  putFile: operation("files", putInput, async (team, actor, { path, body }) => {
    const entry = await workspaceOf(team).put(path, body);
    audit(team, "file.put", {
      actor: actorId(actor),
      facts: { size: entry.size },
      content: { path: entry.path, md5: entry.md5 },
    });
    return entry;
  }),

  deleteFile: operation("files", pathInput, async (team, actor, { path }) => {
    await workspaceOf(team).delete(path);
    audit(team, "file.deleted", { actor: actorId(actor), content: { path } });
    return { path };
  }),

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
