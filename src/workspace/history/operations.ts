import type { z } from "zod";
import { actorId } from "../../core/actor.ts";
import { writeBaseManual } from "../../features/rules/manual.ts";
import { audit } from "../../runtime/audit.ts";
import { operation } from "../../runtime/operation.ts";
import { normalizeFolder } from "../paths.ts";
import { workspaceOf } from "../team-workspace.ts";
import { fileHistoryInput, historyPageInput, type keptVersion, versionInput } from "./schemas.ts";
import type { KeptVersion } from "./tables.ts";
import { listVersions, openFileVersion, openManualVersion } from "./versions.ts";

function viewVersion({
  id,
  size,
  md5,
  cause,
  by,
  keptAt,
  expiresAt,
}: KeptVersion): z.output<typeof keptVersion> {
  return {
    id,
    size,
    md5,
    cause,
    by,
    keptAt: new Date(keptAt).toISOString(),
    expiresAt: new Date(expiresAt).toISOString(),
  };
}

/** A `files` key may list versions and put one back, and may not read them. */
export const fileHistoryOperations = {
  fileHistory: operation("files", fileHistoryInput, async (team, _actor, { path, only, after }) => {
    const lastOnly = only === "deleted";
    const { versions, next } = await listVersions(team, normalizeFolder(path), { after, lastOnly });
    const present = lastOnly ? await workspaceOf(team).paths() : new Set();
    const shown = versions.filter((version) => !present.has(version.path));
    return {
      versions: shown.map((version) => ({ path: version.path ?? "", ...viewVersion(version) })),
      next,
    };
  }),

  getFileVersion: operation("admin", versionInput, async (team, _actor, { id }) => {
    const { body, size } = (await openFileVersion(team, id)).object;
    return { body, size };
  }),

  restoreFile: operation("files", versionInput, async (team, actor, { id }) => {
    const { path, object } = await openFileVersion(team, id);
    const entry = await workspaceOf(team).put(path, object.body, { cause: "restore", by: actorId(actor) });
    audit(team, "file.restored", {
      actor: actorId(actor),
      facts: { size: entry.size, version: id },
      content: { path: entry.path, md5: entry.md5 },
    });
    return entry;
  }),

  instructionsHistory: operation("admin", historyPageInput, async (team, _actor, page) => {
    const { versions, next } = await listVersions(team, null, page);
    return { versions: versions.map(viewVersion), next };
  }),

  restoreInstructions: operation("admin", versionInput, async (team, actor, { id }) => {
    const object = await openManualVersion(team, id);
    await writeBaseManual(team, actorId(actor), await object.text(), "restore");
    return { bytes: object.size };
  }),
};
