import { fileRoute, route } from "./routes.ts";
import type { Transport } from "./transport.ts";
import type { FileEntry, KeptFile, SearchResult, SyncRecord } from "./types.ts";

/** As many as the API takes at once. */
const RECORDS_A_REQUEST = 500;

export interface ChangeOptions {
  /** Throws "conflict" unless the file has this MD5, or for null is absent. */
  expect?: string | null;
  /** Records the change as this sync source's. */
  source?: string;
}

function queryOf({ expect, source }: ChangeOptions): Record<string, string | undefined> {
  return { expect: expect === null ? "none" : expect, source };
}

/** The team's files. */
export class Files {
  readonly #http: Transport;

  constructor(http: Transport) {
    this.#http = http;
  }

  list(): Promise<FileEntry[]> {
    return this.#http.allPages("/files", "files");
  }

  /** `warning` says why the file's text cannot be read or searched. It is stored all the same. */
  async put(
    path: string,
    content: string | Uint8Array,
    options: ChangeOptions = {},
  ): Promise<FileEntry & { warning?: string }> {
    return this.#http.request("PUT", fileRoute(path), { raw: content, query: queryOf(options) });
  }

  async get(path: string): Promise<Uint8Array> {
    return this.#http.send("GET", fileRoute(path), {}, (response) => response.bytes());
  }

  async delete(path: string, options: ChangeOptions = {}): Promise<void> {
    await this.#http.request("DELETE", fileRoute(path), { isRepeatable: true, query: queryOf(options) });
  }

  /** What was replaced or deleted at a file or in a folder, newest first. `deleted` gives the last version of each file that is gone. */
  history(path = "", { deleted }: { deleted?: boolean } = {}): Promise<KeptFile[]> {
    return this.#http.allPages("/file-history", "versions", { path, only: deleted ? "deleted" : undefined });
  }

  async getVersion(id: number): Promise<Uint8Array> {
    return this.#http.send("GET", route`/file-history/${id}`, {}, (response) => response.bytes());
  }

  /** Puts a version back at its path. What that replaces joins the history. */
  async restore(id: number): Promise<FileEntry & { warning?: string }> {
    return this.#http.request("POST", route`/file-history/${id}/restore`, { isRepeatable: true });
  }

  /** What each file in a folder held when it was last synced, and from where. */
  syncRecords(folder = ""): Promise<SyncRecord[]> {
    return this.#http.allPages("/sync-records", "records", { folder });
  }

  /** What this key last uploaded to these paths before Oski recorded syncs. */
  async earlierUploads(paths: string[]): Promise<Omit<SyncRecord, "source">[]> {
    const found: Omit<SyncRecord, "source">[] = [];
    for (let at = 0; at < paths.length; at += RECORDS_A_REQUEST) {
      const options = { body: { paths: paths.slice(at, at + RECORDS_A_REQUEST) }, isRepeatable: true };
      found.push(
        ...(await this.#http.request<{ files: typeof found }>("POST", "/sync-records/earlier", options))
          .files,
      );
    }
    return found;
  }

  /** Records files as synced, without changing them. A null MD5 forgets the file. */
  async saveSyncRecords(source: string, files: { path: string; md5: string | null }[]): Promise<void> {
    for (let at = 0; at < files.length; at += RECORDS_A_REQUEST) {
      const body = { source, files: files.slice(at, at + RECORDS_A_REQUEST) };
      await this.#http.request("POST", "/sync-records", { body, isRepeatable: true });
    }
  }

  /** `pattern` is a regular expression. */
  search(pattern: string, { glob, max }: { glob?: string; max?: number } = {}): Promise<SearchResult> {
    return this.#http.request("GET", "/search", { query: { q: pattern, glob, max } });
  }

  async reindex(): Promise<void> {
    await this.#http.request("POST", "/search/reindex", { isRepeatable: true });
  }
}
