// Writes by tools: bound to a version, undoable, and safe to repeat.
import { md5, md5Of } from "../core/hash.ts";
import { LIMITS } from "../core/limits.ts";
import { OutcomeUnknown, Refusal } from "../core/refusal.ts";
import { cleanText } from "./blocks.ts";
import { withFile } from "./formats/open.ts";
import { openVersionByMd5 } from "./history/versions.ts";
import { megabytes } from "./limits.ts";
import { encodeLike, restoreLines } from "./rewrite.ts";
import { changedFile, type Store } from "./store.ts";
import { applyEdit, type TextEdit } from "./text-edit.ts";

/** A version is the MD5 of the content, or null for no file. */
type Version = string | null;

export interface FileVersion {
  path: string;
  version: Version;
}

/** Each state is stored before the step that it announces, so a repeat can tell what a crash left. */
interface Edit {
  path: string;
  before: Version;
  after: string;
  /** The MD5 of the text that was asked for, which `after` holds in the old file's form, or else of the edit. */
  asked: string;
  state: "writing" | "written" | "undoing" | "undone";
}

export interface Write {
  changeId: string;
  path: string;
  /** The whole new text, or an edit of the expected version. */
  content: string | TextEdit;
  expectedVersion: Version;
  /** Called at the last moment, unless an earlier try has landed. It stops the write by throwing. */
  beforeWriting?(): void;
}

function versionOf(object: R2Object | null): Version {
  return object && md5Of(object);
}

export function requireEditableSize(bytes: number): void {
  if (bytes <= LIMITS.requestBytes) return;
  throw new Refusal(
    "too_large",
    `Tools may write or replace files of at most ${megabytes(LIMITS.requestBytes)}.`,
  );
}

function loadEdit({ team }: Store, changeId: string): Edit | undefined {
  return team.storage.kv.get<Edit>(`file-edit:${changeId}`);
}

function recordEdit({ team }: Store, changeId: string, edit: Edit): void {
  team.storage.kv.put(`file-edit:${changeId}`, edit);
}

export async function readCurrent(store: Store, path: string): Promise<{ version: Version; text: string }> {
  const object = await store.get(path);
  if (!object) return { version: null, text: "" };
  let text = "";
  await withFile({ name: path, size: object.size, body: object.body }, async (file) => {
    if (file.format !== "text")
      throw new Refusal("invalid_input", `"${path}" is not plain text, so it cannot be rewritten.`);
    requireEditableSize(object.size);
    await file.withContent(store.heavy, async (content) => {
      if (content.kind === "text") for await (const passage of content.passages) text += passage.text;
    });
  });
  return { version: versionOf(object), text: cleanText(text) };
}

export function writeFile(store: Store, write: Write): Promise<{ version: string }> {
  const { changeId, path, content, expectedVersion, beforeWriting } = write;
  const isWhole = typeof content === "string";
  if (isWhole) requireEditableSize(Buffer.byteLength(content));
  const asked = isWhole ? md5(content) : `edit:${md5(JSON.stringify(content))}`;
  return store.withLock(path, async () => {
    const earlier = loadEdit(store, changeId);
    if (earlier && (earlier.path !== path || earlier.asked !== asked)) {
      throw new Refusal("conflict", "This change was already begun with another path or content.");
    }
    if (earlier && earlier.state !== "writing") return { version: earlier.after };
    const found = await store.get(path);
    let edit: Edit;
    if (earlier && versionOf(found) === earlier.after) {
      edit = earlier;
      await found?.body.cancel();
      await store.refresh(path);
    } else if (versionOf(found) === expectedVersion) {
      const old = (await found?.bytes()) ?? new Uint8Array();
      const bytes = encodeLike(old, (saved) =>
        isWhole ? restoreLines(saved, content) : applyEdit(saved, content),
      );
      requireEditableSize(bytes.length);
      edit = { path, before: expectedVersion, after: md5(bytes), asked, state: "writing" };
      await store.save(path, bytes, {
        cause: "write",
        by: changeId,
        expect: expectedVersion,
        beforeWriting: () => {
          beforeWriting?.();
          recordEdit(store, changeId, edit);
        },
      });
    } else {
      await found?.body.cancel();
      // The earlier try may have landed, and someone may have built on it since.
      if (earlier)
        throw new OutcomeUnknown(`A write to "${path}" was cut off, and the file has changed since.`);
      throw changedFile(path, "Read it again before you write it.");
    }
    recordEdit(store, changeId, { ...edit, state: "written" });
    return { version: edit.after };
  });
}

export function writtenFrom(store: Store, changeId: string, texts: string[]): FileVersion | undefined {
  const edit = loadEdit(store, changeId);
  if (edit?.state !== "written" || !texts.some((text) => md5(text) === edit.asked)) return undefined;
  return { path: edit.path.normalize("NFC"), version: edit.after };
}

export function undoWrite(store: Store, changeId: string, path: string): Promise<void> {
  return store.withLock(path, async () => {
    const edit = loadEdit(store, changeId);
    if (edit?.path !== path) throw new Refusal("not_found", `There is no such change of "${path}" to undo.`);
    if (edit.state === "undone") return;
    const found = await store.bucket.head(store.keyOf(path));
    if (edit.state !== "written" && versionOf(found) === edit.before) {
      await store.refresh(path);
    } else if (versionOf(found) === edit.after) {
      const kept = edit.before && (await openVersionByMd5(store.team, path.normalize("NFC"), edit.before));
      const change = { cause: "undo", by: changeId, expect: edit.after } as const;
      recordEdit(store, changeId, { ...edit, state: "undoing" });
      if (kept) await store.save(path, await kept.bytes(), change);
      else await store.remove(path, change);
    } else {
      throw changedFile(
        path,
        "Ask Oski to change that part back, or have an admin restore a version from the file's History in the console.",
      );
    }
    recordEdit(store, changeId, { ...edit, state: "undone" });
  });
}
