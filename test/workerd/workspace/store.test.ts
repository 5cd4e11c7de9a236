import { expect, test } from "vitest";
import { pdf } from "./documents.ts";
import { bucketThat, dying, hits, inWorkspace, refusal, UPLOAD, utf8 } from "./setup.ts";

test("nothing outside the roots shows, not even a name", () =>
  inWorkspace(
    { "notes/a": "word", "notes-private/b": "word", "bad.txt": new Uint8Array([255]) },
    async (_, { reopen }) => {
      const workspace = reopen({ roots: ["./notes/"] });
      expect(await workspace.search({ query: "word" })).toEqual({
        results: [{ path: "notes/a", line: 1, text: "word" }],
        truncated: false,
      });
      expect((await workspace.list({})).files).toMatchObject([{ path: "notes/a" }]);
      await expect(workspace.read("notes-private/b", {})).rejects.toMatchObject(refusal("forbidden"));
      await expect(workspace.current("absent")).rejects.toMatchObject(refusal("forbidden"));
      await expect(workspace.read("notes/../bad.txt", {})).rejects.toMatchObject(refusal("invalid_input"));
      await expect(reopen({ roots: [""] }).list({})).rejects.toMatchObject(
        refusal("forbidden", "OSKI_WORKSPACE_ROOTS"),
      );
    },
  ));

test("uploads are paged in the manifest, and one past the limit is refused", () =>
  inWorkspace({ a: "" }, async (workspace) => {
    await workspace.put("/./e\u0301 #%.md", new Response("abc").body, UPLOAD);
    await expect(workspace.put("big", new Uint8Array(25 * 2 ** 20 + 1), UPLOAD)).rejects.toMatchObject(
      refusal("too_large"),
    );
    expect(await workspace.manifest({ limit: 1 })).toMatchObject({
      files: [{ path: "a", size: 0 }],
      next: "a",
    });
    expect(await workspace.manifest({ after: "a" })).toMatchObject({
      files: [{ path: "é #%.md", md5: "900150983cd24fb0d6963f7d28e17f72" }],
      next: null,
    });
  }));

test("the index follows R2 when two writes race", () =>
  inWorkspace({}, async (_, { bucket, reopen }) => {
    const delaysMs = [30, 0];
    const workspace = reopen({ bucket: bucketThat(bucket, () => scheduler.wait(delaysMs.shift())) });
    await Promise.all(["first", "second"].map((text) => workspace.put("a", utf8(text), UPLOAD)));
    const text = await (await workspace.get("a")).text();
    expect((await workspace.search({ query: "." })).results).toEqual([{ path: "a", line: 1, text }]);
  }));

test("the index follows R2 when the object dies between the two", () =>
  inWorkspace({ a: "old", b: "old" }, async (_, { bucket, reopen }) => {
    await expect(reopen({ bucket: dying(bucket) }).put("a", utf8("new"), UPLOAD)).rejects.toThrow("died");
    await expect(reopen({ bucket: dying(bucket) }).delete("b", UPLOAD)).rejects.toThrow("died");
    expect(await reopen().search({ query: "old|new" })).toEqual({
      results: [{ path: "a", line: 1, text: "new" }],
      truncated: false,
    });
  }));

test("reconcile finds what changed straight in the bucket", () =>
  inWorkspace({ changed: "old", removed: "word" }, async (workspace, { bucket, key }) => {
    for (const path of ["changed", "e\u0301", "folder/"]) await bucket.put(key(path), "word");
    await bucket.delete(key("removed"));
    expect(await workspace.reconcile()).toEqual({ done: true });
    expect(await hits(workspace, "word|old")).toEqual(["changed:1", "e\u0301:1"]);
    expect((await workspace.read("é", {})).text).toBe("word");
  }));

test("search says that it is incomplete until a forgotten index is refilled", () =>
  inWorkspace({ a: "word" }, async (workspace) => {
    workspace.rebuildIndex();
    expect(await workspace.search({ query: "word" })).toMatchObject({
      truncated: true,
      note: expect.stringContaining("incomplete"),
    });
    expect((await workspace.list({})).files).toMatchObject([{ path: "a" }]);
    await workspace.reconcile();
    expect(await workspace.search({ query: "word" })).toMatchObject({
      results: [{ path: "a" }],
      truncated: false,
    });
  }));

const LONG_PDF = pdf(["Refunds", " ".repeat(10_000)]);

/** A bucket that gives the start of `LONG_PDF`, which tells its format, and the rest after `pause`. */
function pausing(bucket, pause) {
  const pull = (parts) => async (stream) => {
    if (parts.length === 1) await pause();
    stream.enqueue(parts.shift());
    if (parts.length === 0) stream.close();
  };
  async function get(key) {
    const { size, checksums, uploaded } = await bucket.head(key);
    const source = { pull: pull([LONG_PDF.slice(0, 9000), LONG_PDF.slice(9000)]) };
    return { size, checksums, uploaded, body: new ReadableStream(source, { highWaterMark: 0 }) };
  }
  return { ...bucketThat(bucket, () => {}), get };
}

test("documents outside the team's files, such as attachments, take turns with them", () =>
  inWorkspace({ "a.pdf": LONG_PDF }, async (_, { bucket, prefix, reopen }) => {
    await bucket.put(`${prefix}scratch/F1`, LONG_PDF);
    const steps = [];
    const workspace = reopen({
      bucket: pausing(bucket, async () => {
        steps.push("begin");
        await scheduler.wait(20);
        steps.push("end");
      }),
    });
    await Promise.all([workspace.read("a.pdf", {}), workspace.readKey(`${prefix}scratch/F1`, "b.pdf", {})]);
    expect(steps).toEqual(["begin", "end", "begin", "end"]);
  }));

test("a document that the object dies in three times is given up, until it is uploaded again", () =>
  inWorkspace({}, async (_, { bucket, key, reopen }) => {
    await bucket.put(key("a.pdf"), LONG_PDF);
    for (let deaths = 0; deaths < 3; deaths++) {
      await new Promise((die) => reopen({ bucket: pausing(bucket, () => new Promise(die)) }).reconcile());
    }
    const workspace = reopen();
    expect(await workspace.reconcile()).toEqual({ done: true });
    expect((await workspace.search({ query: "refunds" })).note).toMatch(
      /"a.pdf" was not searched.*too heavy/,
    );
    await expect(workspace.read("a.pdf", {})).rejects.toMatchObject(refusal("too_large", "too heavy"));
    await workspace.put("a.pdf", LONG_PDF, UPLOAD);
    expect((await workspace.read("a.pdf", {})).text).toContain("Refunds");
  }));
