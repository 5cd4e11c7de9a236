import { diffOf } from "../core/diff.ts";
import { sha256 } from "../core/hash.ts";
import { Refusal } from "../core/refusal.ts";
import { MASK, maskAcross } from "../core/secrets.ts";
import type { Preview } from "../gate/tables.ts";
import { requireEditableSize } from "../workspace/edits.ts";
import { missingFile } from "../workspace/read.ts";
import { applyEditAroundSecrets, type TextEdit } from "../workspace/text-edit.ts";
import type { FileVersion } from "../workspace/workspace.ts";

export type CurrentFile = FileVersion & { text: string };

const masksIn = (text: string): number => text.split(MASK).length;

function textAfter(file: CurrentFile, edit: TextEdit, secrets: readonly string[]): string {
  if (file.version === null && edit.edits?.length) throw missingFile(file.path);
  const edited = applyEditAroundSecrets(file.text, edit, secrets);
  if (edited === file.text)
    throw new Refusal("invalid_input", "This changes nothing. Give edits whose new differs, or append.");
  requireEditableSize(Buffer.byteLength(edited));
  return edited;
}

function partOf({ edits = [], append }: TextEdit): string {
  return sha256(JSON.stringify([edits.map(({ old }) => old), append]));
}

/** Shows a whole new text or an edit as a diff, and binds it to this version of the file. */
export function previewChange(
  file: CurrentFile,
  change: string | TextEdit,
  secrets: readonly string[],
): Preview {
  const { path, version, text } = file;
  const next = typeof change === "string" ? change : textAfter(file, change, secrets);
  // The model reads credentials masked, and writing its copy back would destroy them.
  if (version !== null && masksIn(next) > masksIn(text)) {
    throw new Refusal(
      "conflict",
      `${path} holds a credential that you saw as ${MASK}. Change other parts with edit_file, leaving ${MASK} out. A person must edit the credential.`,
    );
  }
  return {
    summary: `${version === null ? "Create" : "Change"} ${path}`,
    target: path,
    part: typeof change === "string" ? undefined : partOf(change),
    diff: diffOf(text, next, (lines) => maskAcross(lines, secrets)),
    binding: version,
  };
}
