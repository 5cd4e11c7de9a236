import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect } from "vitest";
import { migrateTeamDatabase, openTeamDatabase } from "../../../src/runtime/migrate.ts";
import { Workspace } from "../../../src/workspace/workspace.ts";

export const UPLOAD = { cause: "upload", by: "UADMIN" };

export const utf8 = (text) => new TextEncoder().encode(text);

/** Runs a test in a fresh object, with its own part of the bucket. `reopen` stands for a restart. */
export function inWorkspace(files, test) {
  const id = crypto.randomUUID();
  const prefix = `teams/${id}/`;
  return runInDurableObject(env.STORAGE.getByName(prefix), async (_, { storage }) => {
    const db = openTeamDatabase(storage);
    await migrateTeamDatabase(db);
    const reopen = ({ bucket = env.FILES, roots = ["/"] } = {}) =>
      new Workspace({
        id,
        storage,
        db,
        secrets: ["our-own-password"],
        env: { FILES: bucket },
        settings: { OSKI_WORKSPACE_ROOTS: roots },
      });
    const workspace = reopen();
    for (const [path, body] of Object.entries(files)) {
      await workspace.put(path, typeof body === "string" ? utf8(body) : body, UPLOAD);
    }
    await test(workspace, {
      storage,
      bucket: env.FILES,
      prefix,
      reopen,
      key: (path) => `${prefix}files/${path}`,
    });
  });
}

export async function hits(workspace, query, glob) {
  const { results } = await workspace.search({ query, glob, maxResults: 1000 });
  return results.map(({ path, line }) => `${path}:${line}`);
}

export const refusal = (code, text = "") => ({
  name: "Refusal",
  code,
  message: expect.stringContaining(text),
});

/** The real bucket, except that a change under files/ takes effect and then `after` runs. */
export function bucketThat(bucket, after) {
  const changing =
    (method) =>
    async (key, ...rest) => {
      const result = await bucket[method](key, ...rest);
      if (key.includes("/files/")) await after();
      return result;
    };
  return {
    get: (...all) => bucket.get(...all),
    head: (...all) => bucket.head(...all),
    list: (...all) => bucket.list(...all),
    put: changing("put"),
    delete: changing("delete"),
  };
}

export const dying = (bucket) => bucketThat(bucket, () => Promise.reject(new Error("died")));
