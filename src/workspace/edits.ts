import { createHash } from "node:crypto";
import { LIMITS } from "../core/limits.ts";
import { Refusal } from "../core/refusal.ts";
import { cleanText } from "./blocks.ts";
import { withFile } from "./formats/open.ts";
import { megabytes } from "./limits.ts";
import { encodeLike } from "./rewrite.ts";
import { changedFile, md5Of, type Store } from "./store.ts";

/** A version is the MD5 of the content, or null for no file. */
type Version = string | null;

/** Each state is stored before the step that it announces, so a repeat can tell what a crash left. */
interface Edit {
  path: string;
  before: Version;
  after: string;
  /** The MD5 of the text that was asked for, which `after` holds in the old file's form. */
  asked: string;
  state: "writing" | "written" | "undoing" | "undone";
}

export interface Write {
  changeId: string;
  path: string;
  content: string;
  expectedVersion: Version;
  /** Called at the last moment, unless an earlier try has landed. It stops the write by throwing. */
  beforeWriting?(): void;
}

function hashOf(content: string | Uint8Array): string {
  return createHash("md5").update(content).digest("hex");
}

function versionOf(object: R2Object | null): Version {
  return object && md5Of(object);
}

/** The lock keeps out Oski's own writes; this keeps out those made straight in the bucket. */
function unchanged(object: R2Object | null): R2Conditional {
  return object ? { etagMatches: object.etag } : { etagDoesNotMatch: "*" };
}

function requireEditableSize(bytes: number): void {
  if (bytes <= LIMITS.requestBytes) return;
  throw new Refusal(
    "too_large",
    `Tools may write or replace files of at most ${megabytes(LIMITS.requestBytes)}.`,
  );
}

/** Writes by tools: bound to a version, undoable, and safe to repeat. */
export class Edits {
  readonly #store: Store;
  readonly #storage: DurableObjectStorage;
  readonly #prefix: string;

  constructor(store: Store, storage: DurableObjectStorage, versionsPrefix: string) {
    this.#store = store;
    this.#storage = storage;
    this.#prefix = versionsPrefix;
  }

  async current(path: string): Promise<{ version: Version; text: string }> {
    const object = await this.#store.bucket.get(this.#store.keyOf(path));
    if (!object) return { version: null, text: "" };
    let text = "";
    await withFile({ name: path, size: object.size, body: object.body }, async (file) => {
      if (file.format !== "text")
        throw new Refusal("invalid_input", `"${path}" is not plain text, so it cannot be rewritten.`);
      requireEditableSize(object.size);
      await file.withContent(this.#store.heavy, async (content) => {
        if (content.kind === "text") for await (const passage of content.passages) text += passage.text;
      });
    });
    return { version: versionOf(object), text: cleanText(text) };
  }

  write({ changeId, path, content, expectedVersion, beforeWriting }: Write): Promise<{ version: string }> {
    const { bucket } = this.#store;
    requireEditableSize(Buffer.byteLength(content));
    const asked = hashOf(content);
    return this.#store.withLock(path, async () => {
      const earlier = this.#load(changeId);
      if (earlier && (earlier.path !== path || earlier.asked !== asked)) {
        throw new Refusal("conflict", "This change was already begun with another path or content.");
      }
      if (earlier && earlier.state !== "writing") return { version: earlier.after };
      const found = await bucket.get(this.#store.keyOf(path));
      let edit: Edit;
      if (earlier && versionOf(found) === earlier.after) {
        edit = earlier;
        await found?.body.cancel();
        await this.#store.refresh(path);
      } else if (versionOf(found) === expectedVersion) {
        const old = (await found?.bytes()) ?? new Uint8Array();
        const bytes = encodeLike(old, content);
        requireEditableSize(bytes.length);
        if (found) await bucket.put(this.#prefix + changeId, old, { customMetadata: { path } });
        beforeWriting?.();
        edit = { path, before: expectedVersion, after: hashOf(bytes), asked, state: "writing" };
        this.#record(changeId, edit);
        await this.#store.save(path, bytes, unchanged(found));
      } else {
        await found?.body.cancel();
        throw changedFile(path);
      }
      this.#record(changeId, { ...edit, state: "written" });
      return { version: edit.after };
    });
  }

  undo(changeId: string, path: string): Promise<void> {
    return this.#store.withLock(path, async () => {
      const edit = this.#load(changeId);
      if (edit?.path !== path)
        throw new Refusal("not_found", `There is no such change of "${path}" to undo.`);
      if (edit.state === "undone") return;
      const found = await this.#store.bucket.head(this.#store.keyOf(path));
      if (edit.state !== "written" && versionOf(found) === edit.before) {
        await this.#store.refresh(path);
      } else if (versionOf(found) === edit.after) {
        this.#record(changeId, { ...edit, state: "undoing" });
        if (edit.before === null) await this.#store.remove(path);
        else await this.#store.save(path, await this.#kept(changeId), unchanged(found));
      } else {
        throw changedFile(path);
      }
      this.#record(changeId, { ...edit, state: "undone" });
    });
  }

  async #kept(changeId: string): Promise<Uint8Array> {
    const object = await this.#store.bucket.get(this.#prefix + changeId);
    if (!object) throw new Refusal("not_found", "The earlier version is no longer in the bucket.");
    return new Uint8Array(await object.arrayBuffer());
  }

  #load(changeId: string): Edit | undefined {
    return this.#storage.kv.get<Edit>(`file-edit:${changeId}`);
  }

  #record(changeId: string, edit: Edit): void {
    this.#storage.kv.put(`file-edit:${changeId}`, edit);
  }
}
