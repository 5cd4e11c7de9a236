import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { LIMITS } from "../../../src/core/limits.ts";
import { excel, pdf, word } from "./documents.ts";
import { drawnPdf, PICTURE } from "./pdf-files.ts";
import { hits, inWorkspace, refusal, utf8 } from "./setup.ts";

const CLEAN = "Café\nПривет 東京 😀\n";
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each([
  ["Windows line ends", CLEAN.replaceAll("\n", "\r\n")],
  ["a UTF-8 mark", `\ufeff${CLEAN}`],
  ["UTF-16LE", utf16(CLEAN)],
  ["UTF-16BE", utf16(CLEAN).swap16()],
  ["separate accents", CLEAN.normalize("NFD")],
])("text with %s reads and searches like a clean file", (_, body) =>
  inWorkspace({ "a.txt": body }, async (workspace) => {
    expect(await workspace.read("a.txt", {})).toMatchObject({ text: CLEAN.trim(), endLine: 2, more: null });
    expect(await hits(workspace, "^café$|\\bпривет\\b")).toEqual(["a.txt:1", "a.txt:2"]);
  }),
);

test("a stray NUL hides nothing in a log", () =>
  inWorkspace({ "a.log": "padded\0\0\nfailure" }, async (workspace) => {
    expect(await hits(workspace, "failure")).toEqual(["a.log:2"]);
  }));

test("any range of a long log can be read", () => {
  const log = Array.from({ length: 50_000 }, (_, at) => `entry ${at + 1}\r\n`).join("");
  return inWorkspace({ "a.log": log }, async (workspace) => {
    expect(await workspace.read("a.log", { startLine: 49_998, maxLines: 2 })).toMatchObject({
      text: "entry 49998\nentry 49999",
      more: expect.stringContaining("start_line 50000"),
    });
    expect(await hits(workspace, "^entry 43210$")).toEqual(["a.log:43210"]);
    await expect(workspace.read("a.log", { startLine: 50_001 })).rejects.toMatchObject(
      refusal("invalid_input"),
    );
  });
});

test("every part of a very long line is reachable, in bounded results", () => {
  const line = Array.from({ length: 20_000 }, (_, at) => `東😀${at}`).join("");
  return inWorkspace({ "a.json": line }, async (workspace) => {
    let whole = "";
    for (let reading = { endLine: 0, more: "yes" }; reading.more; ) {
      reading = await workspace.read("a.json", { startLine: reading.endLine + 1 });
      expect(utf8(reading.text).length).toBeLessThan(LIMITS.toolResultBytes);
      expect(reading.text.isWellFormed()).toBe(true);
      whole += reading.text;
      expect(reading.more ?? "The last line goes on there.").toMatch(/goes on there\.$/);
    }
    expect(whole).toBe(line);
  });
});

test("a long line gains no line end, so that it can be parsed or written back", () => {
  const text = `before\n${JSON.stringify({ note: "x".repeat(40_000) })}\nafter`;
  return inWorkspace({ "a.jsonl": text }, async (workspace) => {
    expect(await workspace.read("a.jsonl", {})).toMatchObject({ text, endLine: 5, more: null });
  });
});

test("a PDF is refused if a page unpacks to too much, but not for a large picture", () => {
  const packed = deflateSync(Buffer.alloc(LIMITS.fileBytes + 1, " "));
  const withStream = (entries) =>
    Buffer.concat([
      utf8(`%PDF-1.4\n9 0 obj\n<<${entries}/Filter/FlateDecode/Length ${packed.length}>>\nstream\r\n`),
      packed,
      utf8("\nendstream\nendobj\n"),
      pdf(["Intro"]),
    ]);
  return inWorkspace(
    { "a.pdf": withStream(""), "b.pdf": withStream("/Subtype /Image") },
    async (workspace) => {
      await expect(workspace.read("a.pdf", {})).rejects.toMatchObject(refusal("too_large", "unpacks"));
      expect((await workspace.read("b.pdf", {})).text).toContain("Intro");
    },
  );
});

test("a PDF is text by page, a scan comes with its pages, and an image is media", () => {
  const gif = Buffer.from("GIF89a\x1c\0\x1c\0\0\0\0;", "latin1");
  const files = {
    "a.pdf": pdf(["Intro", "Refunds"]),
    "scan.pdf": drawnPdf(PICTURE),
    "a.gif": gif,
    "a.bin": new Uint8Array(9),
  };
  return inWorkspace(files, async (workspace) => {
    expect((await workspace.read("a.pdf", {})).text).toBe("[page 1]\nIntro\n[page 2]\nRefunds");
    expect(await workspace.search({ query: "refund" })).toMatchObject({
      results: [{ path: "a.pdf", line: 4, place: "page 2" }],
      note: expect.stringContaining('"scan.pdf" was not searched'),
    });
    expect(await workspace.read("scan.pdf", { asSeen: true })).toMatchObject({
      text: "[page 1: a scan or picture]",
      shown: { media: { bytes: files["scan.pdf"], maxTokens: 8000 } },
    });
    expect(await workspace.read("a.gif", {})).toMatchObject({ kind: "media", mediaType: "image/gif" });
    expect(await workspace.read("a.bin", {})).toMatchObject({ kind: "description" });
  });
});

test("Word gives paragraphs and table rows, without deleted text", () => {
  const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
  const cell = (text) => `<w:tc><w:p>${run(text)}</w:p></w:tc>`;
  const body = `<w:p>${run("Re")}<w:del>${run("gone")}</w:del>${run("funds")}</w:p><w:tbl><w:tr>${cell("a")}${cell("")}${cell("c")}</w:tr></w:tbl>`;
  return inWorkspace({ "a.docx": word(body) }, async (workspace) => {
    expect((await workspace.read("a.docx", {})).text).toBe("Refunds\na\t\tc");
  });
});

test("Excel gives dates and numbers as the sheet shows them", () => {
  const row = `<row><c r="A1" t="s"><v>0</v></c><c r="C1" s="1"><v>46389</v></c><c s="2"><v>1234.5</v></c>
    <c s="3"><v>0.25</v></c><c><f>0.1+0.2</f><v>0.30000000000000004</v></c></row>`;
  return inWorkspace(
    { "a.xlsx": excel(row), "b.xlsx": excel(row, '<workbookPr date1904="1"/>') },
    async (workspace) => {
      expect((await workspace.read("a.xlsx", {})).text).toBe(
        "[sheet Budget]\nR&D\t\t2027-01-02\t$1,234.50\t25%\t0.3",
      );
      expect((await workspace.search({ query: "2031-01-03" })).results).toMatchObject([
        { path: "b.xlsx", place: "sheet Budget" },
      ]);
    },
  );
});

const LOCK = `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${"11".repeat(32)}>/U<${"22".repeat(32)}>>>`;

test.each([
  ["a.md", "UTF-8", () => Buffer.from("Café;1\n", "latin1")],
  ["a.txt", "byte-order mark", () => Buffer.from("unmarked", "utf16le")],
  ["a.pdf", "encrypted", () => pdf(["secret"], LOCK)],
  ["b.pdf", "damaged", () => utf8("%PDF-1.4 nothing")],
  ["a.docx", "unpacks", () => word(" ".repeat(5_000_000))],
  ["a.xlsx", "damaged", () => excel("").slice(0, 60)],
])("%s is kept, and reading and search both say: %s", (path, reason, make) =>
  inWorkspace({ [path]: make() }, async (workspace) => {
    await expect(workspace.read(path, {})).rejects.toMatchObject(refusal(expect.any(String), reason));
    expect((await workspace.search({ query: "x" })).note).toContain(reason);
    expect((await workspace.list({})).files).toMatchObject([{ path }]);
  }),
);
