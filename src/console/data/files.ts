import { z } from "zod";
import { type Actor, isAdmin } from "../../core/actor.ts";
import { audienceOf } from "../../core/audience.ts";
import { md5Of } from "../../core/hash.ts";
import { Refusal } from "../../core/refusal.ts";
import { maskSecrets } from "../../core/secrets.ts";
import { displayName } from "../../gate/decide.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { operation, perform } from "../../runtime/operation.ts";
import { SOURCE } from "../../workspace/formats/rendering.ts";
import { fileOperations } from "../../workspace/operations.ts";
import { normalizeFolder, normalizePath } from "../../workspace/paths.ts";
import type { FoundPassages } from "../../workspace/schemas.ts";
import { filesFor } from "../../workspace/team-workspace.ts";
import type { FileView, Span } from "../../workspace/view.ts";

const HISTORY_ROWS = 50;
const FOUND_CHARACTERS = 12_000;

export type Found = Pick<FoundPassages, "passages" | "note">;

const line = z.number().int().min(1);
const pathInput = z.strictObject({ path: z.string() });

/** Admins see every upload, and members what Oski would read for them. */
function view(team: TeamContext, actor: Actor, path: string, span: Span): Promise<FileView> {
  return filesFor(team, audienceOf(actor)).view(path, span, { anywhere: isAdmin(actor) });
}

function nullIfMissing(error: unknown): null {
  if (error instanceof Refusal && error.code === "not_found") return null;
  throw error;
}

function isImage(content: FileView["content"]): boolean {
  return content.kind === "media" && content.mediaType.startsWith("image/");
}

async function findLines(team: TeamContext, actor: Actor, q: string): Promise<Found> {
  const { results, note } = await perform(team, actor, fileOperations.search, { q });
  const passages = results.map(({ path, line, text, place = "" }) => {
    // After a very long line, reading counts more lines than an editor does.
    const [, where = place, row = line] = /^(.*?)(?:, )?read with start_line (\d+)$/.exec(place) ?? [];
    // The view shows a web page as it is seen, which has none of its source's lines.
    const first = where === SOURCE.place ? 1 : Number(row);
    const lines = { startLine: first, endLine: first };
    return { path, heading: "", ...lines, place: where, text: maskSecrets(text, team.secrets) };
  });
  return { passages, note };
}

export const filePageOperations = {
  folderPage: operation(
    "member",
    z.strictObject({ folder: z.string(), after: z.string().optional() }),
    async (team, actor, { folder, after }) => ({
      folder: normalizeFolder(folder),
      roots: team.settings.OSKI_WORKSPACE_ROOTS,
      ...(await filesFor(team, audienceOf(actor)).browse(folder, { after, anywhere: isAdmin(actor) })),
    }),
  ),

  searchPage: operation(
    "member",
    z.strictObject({ q: z.string(), isPattern: z.boolean() }),
    (team, actor, { q, isPattern }): Promise<Found> =>
      isPattern
        ? findLines(team, actor, q)
        : perform(team, actor, fileOperations.findPassages, { q: [q], maxChars: FOUND_CHARACTERS }),
  ),

  filePage: operation("member", pathInput.extend({ start: line, end: line }), async (team, actor, input) => {
    const { path, ...span } = input;
    const found = await view(team, actor, path, span).catch(nullIfMissing);
    if (!found) return { path: normalizePath(path), found };
    const { file, content } = found;
    // An image's bytes come in a request of their own.
    const shown = content.kind === "media" ? ({ kind: "image" } as const) : content;
    return { path: normalizePath(path), found: { file, content: shown } };
  }),

  fileImage: operation("member", pathInput, async (team, actor, { path }) => {
    const { content } = await view(team, actor, path, { start: 1, end: 1 });
    if (content.kind === "media" && isImage(content)) return content;
    throw new Refusal("not_found", "That file is not an image.");
  }),

  /** One file's earlier versions, or the last one of each file that is gone from a folder. */
  fileHistoryPage: operation(
    fileOperations.fileHistory.access,
    pathInput.extend({ only: z.enum(["deleted"]).optional(), after: z.number().int().optional() }),
    async (team, actor, input) => {
      const path = input.only ? normalizeFolder(input.path) : normalizePath(input.path);
      const current = input.only
        ? null
        : await filesFor(team, audienceOf(actor)).get(path).catch(nullIfMissing);
      await current?.body.cancel();
      const history = await perform(team, actor, fileOperations.fileHistory, input);
      const versions = history.versions.filter((version) => input.only || version.path === path);
      return {
        path,
        currentMd5: current && md5Of(current),
        versions: versions.slice(0, HISTORY_ROWS).map((row) => ({ ...row, by: displayName(team, row.by) })),
        next: versions.length > HISTORY_ROWS ? versions[HISTORY_ROWS - 1]?.id : history.next,
      };
    },
  ),
};
