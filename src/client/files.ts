import type { Transport } from "./transport.ts";
import type { FileEntry, FolderAccess, FoundPassages, KeptFile, SearchResult, SyncRecord } from "./types.ts";

/** As many as the API takes at once. */
const RECORDS_A_REQUEST = 500;

export interface ChangeOptions {
  /** Throws "conflict" unless the file has this MD5, or for null is absent. */
  expect?: string | null;
  /** Records the change as this sync source's. */
  source?: string;
}

function queryOf({ expect, source }: ChangeOptions): { expect?: string; source?: string } {
  return { expect: expect === null ? "none" : expect, source };
}

/** The team's files. */
export class Files {
  readonly #http: Transport;

  constructor(http: Transport) {
    this.#http = http;
  }

  async list(): Promise<FileEntry[]> {
    return (await this.#http.pages("GET /files", {})).flatMap((page) => page.files);
  }

  /** `warning` says why the file's text cannot be read or searched. It is stored all the same. */
  async put(
    path: string,
    content: string | Uint8Array,
    options: ChangeOptions = {},
  ): Promise<FileEntry & { warning?: string }> {
    return this.#http.call("PUT /files/:path", { path, raw: content, ...queryOf(options) });
  }

  async get(path: string): Promise<Uint8Array> {
    return this.#http.download("GET /files/:path", { path }, (response) => response.bytes());
  }

  async delete(path: string, options: ChangeOptions = {}): Promise<void> {
    await this.#http.call("DELETE /files/:path", { path, ...queryOf(options) }, { isRepeatable: true });
  }

  /** What was replaced or deleted at a file or in a folder, newest first. `deleted` gives the last version of each file that is gone. */
  async history(path = "", { deleted }: { deleted?: boolean } = {}): Promise<KeptFile[]> {
    const pages = await this.#http.pages("GET /file-history", {
      path,
      only: deleted ? "deleted" : undefined,
    });
    return pages.flatMap((page) => page.versions);
  }

  async getVersion(id: number): Promise<Uint8Array> {
    return this.#http.download("GET /file-history/:id", { id }, (response) => response.bytes());
  }

  /** Puts a version back at its path. What that replaces joins the history. */
  async restore(id: number): Promise<FileEntry & { warning?: string }> {
    return this.#http.call("POST /file-history/:id/restore", { id }, { isRepeatable: true });
  }

  /** What each file in a folder held when it was last synced, and from where. */
  async syncRecords(folder = ""): Promise<SyncRecord[]> {
    return (await this.#http.pages("GET /sync-records", { folder })).flatMap((page) => page.records);
  }

  /** What this key last uploaded to these paths before Oski recorded syncs. */
  async earlierUploads(paths: string[]): Promise<Omit<SyncRecord, "source">[]> {
    const found: Omit<SyncRecord, "source">[] = [];
    for (let at = 0; at < paths.length; at += RECORDS_A_REQUEST) {
      const some = { paths: paths.slice(at, at + RECORDS_A_REQUEST) };
      found.push(
        ...(await this.#http.call("POST /sync-records/earlier", some, { isRepeatable: true })).files,
      );
    }
    return found;
  }

  /** Records files as synced, without changing them. A null MD5 forgets the file. */
  async saveSyncRecords(source: string, files: { path: string; md5: string | null }[]): Promise<void> {
    for (let at = 0; at < files.length; at += RECORDS_A_REQUEST) {
      const body = { source, files: files.slice(at, at + RECORDS_A_REQUEST) };
      await this.#http.call("POST /sync-records", body, { isRepeatable: true });
    }
  }

  /** The passages that best match plain words, best first. Up to five wordings are ranked together. */
  passages(
    words: string | string[],
    { glob, maxChars }: { glob?: string; maxChars?: number } = {},
  ): Promise<FoundPassages> {
    return this.#http.call("GET /passages", { q: [words].flat(), glob, maxChars });
  }

  /** `pattern` is a regular expression. */
  search(pattern: string, { glob, max }: { glob?: string; max?: number } = {}): Promise<SearchResult> {
    return this.#http.call("GET /search", { q: pattern, glob, max });
  }

  /** The restricted folders, and who may read each. */
  async access(): Promise<FolderAccess[]> {
    return (await this.#http.call("GET /access")).folders;
  }

  /** Replaces a folder's readers. Each is a Slack id or a name. `warning` says that the folder holds no file. */
  restrict(
    folder: string,
    readers: { users?: string[]; groups?: string[]; channels?: string[] },
  ): Promise<FolderAccess & { warning?: string }> {
    return this.#http.call("PUT /access/:path", { path: folder, ...readers }, { isRepeatable: true });
  }

  unrestrict(folder: string): Promise<FolderAccess> {
    return this.#http.call("DELETE /access/:path", { path: folder });
  }

  async reindex(): Promise<void> {
    await this.#http.call("POST /search/reindex", {}, { isRepeatable: true });
  }
}
