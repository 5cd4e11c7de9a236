import { Refusal } from "../../../core/refusal.ts";
import { bucketKey, type TeamContext } from "../../../runtime/context.ts";
import type { FileRecord } from "./records.ts";
import type { ImportState } from "./state.ts";

/** The pieces of a large file wait here, so that no part of one is ever under its own name. */
const STAGING = "import/";
/** One request for each, within the platform's limit. */
const MAX_PIECES = 500;

export function decodePiece({ path, size, offset, base64 }: FileRecord): Uint8Array {
  const bytes = Buffer.from(base64, "base64");
  if (path === "" || path.startsWith(STAGING) || path.split("/").includes(".."))
    throw new Refusal("invalid_input", "no file can have that path");
  if (bytes.toString("base64") !== base64 || offset + bytes.length > size)
    throw new Refusal("invalid_input", `the content of ${path} is damaged`);
  return bytes;
}

/** Holds one piece at a time. */
async function join(
  team: TeamContext,
  { path, size, pieces }: NonNullable<ImportState["file"]>,
): Promise<void> {
  const { readable, writable } = new FixedLengthStream(size);
  async function fill(): Promise<void> {
    for (let index = 0; index < pieces; index++) {
      const piece = await team.env.FILES.get(bucketKey(team, STAGING + index));
      if (!piece) throw new Error("A piece of a file has gone from the bucket.");
      await piece.body.pipeTo(writable, { preventClose: index < pieces - 1 });
    }
  }
  const filling = fill().catch((error: unknown) => writable.abort(error));
  await Promise.all([team.env.FILES.put(bucketKey(team, path), readable), filling]);
}

/** Safe to repeat until `state` is saved. */
export async function importPiece(
  team: TeamContext,
  state: ImportState,
  { path, size, offset }: FileRecord,
  bytes: Uint8Array,
): Promise<void> {
  // A file that changed during the export starts again, and one that was deleted just stops.
  const file = offset === 0 ? { path, size, pieces: 0, bytes: 0 } : state.file;
  if (file?.path !== path || file.size !== size || file.bytes !== offset)
    throw new Refusal("invalid_input", `a piece of ${path} before it is missing`);
  if (file.pieces === MAX_PIECES) throw new Refusal("too_large", `${path} is over ${MAX_PIECES} MB`);
  const isWhole = bytes.length === size;
  await team.env.FILES.put(bucketKey(team, isWhole ? path : STAGING + file.pieces), bytes);
  state.file = { ...file, pieces: file.pieces + 1, bytes: offset + bytes.length };
  if (state.file.bytes < size) return;
  if (!isWhole) await join(team, state.file);
  state.file = undefined;
  state.result.files++;
}

export async function removeStagedPieces(team: TeamContext): Promise<void> {
  const { objects } = await team.env.FILES.list({ prefix: bucketKey(team, STAGING) });
  if (objects.length > 0) await team.env.FILES.delete(objects.map(({ key }) => key));
}
