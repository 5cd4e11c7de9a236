import { expect, test } from "vitest";
import { dying, hits, inWorkspace, refusal, UPLOAD, utf8 } from "./setup.ts";

async function change(workspace, path, content, changeId = "one") {
  return { changeId, path, content, expectedVersion: (await workspace.current(path)).version };
}

test("a write shows at once, and its undo restores the exact bytes", () =>
  inWorkspace({ "a.md": "\ufeffold\r\n" }, async (workspace) => {
    expect(await workspace.current("./a.md")).toMatchObject({ path: "a.md", text: "old\n" });
    const { version } = await workspace.write(await change(workspace, "a.md", "fresh\n"));
    expect(await workspace.current("a.md")).toMatchObject({ version, text: "fresh\n" });
    expect(await hits(workspace, "fresh|old")).toEqual(["a.md:1"]);
    await workspace.undo({ changeId: "one", path: "a.md" });
    expect(new Uint8Array(await (await workspace.get("a.md")).arrayBuffer())).toEqual(utf8("\ufeffold\r\n"));
    expect(await hits(workspace, "fresh")).toEqual([]);
  }));

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each([
  ["Excel's CSV", (text) => utf8(`\ufeff${text.replace(/(?<=\d)\n/g, "\r\n")}`)],
  ["UTF-16LE", (text) => utf16(text.replaceAll("\n", "\r\n"))],
  ["UTF-16BE", (text) => utf16(text).swap16()],
  ["separate accents", (text) => utf8(text.normalize("NFD"))],
])("a write to %s changes only what its diff shows, also when it is repeated", (_, save) => {
  const sheet = (total) => `café,1\n"two\nlines",2\ntotal,${total}\n`;
  return inWorkspace({ "a.csv": save(sheet(3)) }, async (workspace, { bucket, reopen }) => {
    const write = await change(workspace, "a.csv", sheet(4));
    await expect(reopen({ bucket: dying(bucket) }).write(write)).rejects.toThrow("died");
    await reopen().write(write);
    expect([...(await (await workspace.get("a.csv")).bytes())]).toEqual([...save(sheet(4))]);
  });
});

test("undoing a new file removes it, and late repeats change nothing", () =>
  inWorkspace({}, async (workspace) => {
    const write = await change(workspace, "new.md", "text");
    await workspace.write(write);
    await workspace.undo(write);
    await workspace.write(write);
    expect(await workspace.current("new.md")).toEqual({ path: "new.md", version: null, text: "" });
    await workspace.put("new.md", utf8("text"), UPLOAD);
    await workspace.undo(write);
    expect(await hits(workspace, "text")).toEqual(["new.md:1"]);
  }));

test("a write and an undo stop if the file has changed", () =>
  inWorkspace({ "a.md": "old" }, async (workspace, { bucket, key }) => {
    const writes = [
      await change(workspace, "a.md", "first"),
      await change(workspace, "a.md", "second", "two"),
    ];
    const outcomes = await Promise.allSettled(writes.map((write) => workspace.write(write)));
    expect(outcomes).toMatchObject([{ status: "fulfilled" }, { reason: refusal("conflict") }]);
    await bucket.put(key("a.md"), "theirs");
    await expect(workspace.undo(writes[0])).rejects.toMatchObject(refusal("conflict"));
    await expect(workspace.undo(writes[1])).rejects.toMatchObject(refusal("not_found"));
    expect((await workspace.current("a.md")).text).toBe("theirs");
  }));

test.each([{ "a.md": "old" }, {}])("a write and an undo cut off after R2 finish when repeated: %j", (files) =>
  inWorkspace(files, async (workspace, { bucket, reopen }) => {
    const write = await change(workspace, "a.md", "fresh");
    await expect(reopen({ bucket: dying(bucket) }).write(write)).rejects.toThrow("died");
    await reopen().write(write);
    expect(await hits(reopen(), "fresh")).toEqual(["a.md:1"]);
    await expect(reopen({ bucket: dying(bucket) }).undo(write)).rejects.toThrow("died");
    await reopen().undo(write);
    expect((await reopen().current("a.md")).version).toBe(write.expectedVersion);
    expect(await hits(reopen(), "fresh")).toEqual([]);
  }),
);

test("a write that was cut off, and then built on, is not reported as left undone", () =>
  inWorkspace({ "a.md": "old\n" }, async (workspace, { bucket, key, reopen }) => {
    const write = await change(workspace, "a.md", "old\nmine\n");
    await expect(reopen({ bucket: dying(bucket) }).write(write)).rejects.toThrow("died");
    await bucket.put(key("a.md"), "old\nmine\ntheirs\n");
    await expect(reopen().write(write)).rejects.toMatchObject({ name: "OutcomeUnknown" });
    expect((await reopen().current("a.md")).text).toBe("old\nmine\ntheirs\n");
  }));

test("only plain text can be rewritten", () =>
  inWorkspace({ "a.bin": new Uint8Array(4) }, async (workspace) => {
    await expect(workspace.current("a.bin")).rejects.toMatchObject(
      refusal("invalid_input", "not plain text"),
    );
  }));
