import { expect, test } from "vitest";
import { callTool, inTurns, shareOski } from "../../support/index.ts";
import { at, drawnPdf, PICTURE } from "../../workerd/workspace/pdf-files.ts";
import { callThenReport, runTask } from "../conversation.ts";
import { runTool } from "../tools/support.ts";

const MIXED = drawnPdf(at(50, 700, "Refund terms"), PICTURE + at(50, 20, "Scanned by phone"));
const PAGE = '<h1 class="banner">Per diem</h1>\n<script>track()</script>\n<p>R&amp;D gets $60</p>';
const oski = shareOski({ files: { "mixed.pdf": MIXED, "rates.html": PAGE } });

const upload = (path, body) => oski.api("PUT", `/files/${path}`, body);
const search = async (q) => (await oski.api("GET", `/search?${new URLSearchParams({ q })}`)).body;

async function read(input) {
  oski.model.script = callThenReport("read_file", input);
  await runTask(oski, "read it");
  const { body, toolResults } = oski.model.requests.at(-1);
  return { text: toolResults[0].text, hasPages: JSON.stringify(body.messages).includes("application/pdf") };
}

test("a scanned page among others is named at upload, searched as far as it goes, and shown to the model", async () => {
  expect((await upload("mixed.pdf", MIXED)).body.warning).toContain("page 2 is missing or doubtful");
  expect(await search("by phone")).toMatchObject({
    results: [{ path: "mixed.pdf" }],
    note: expect.stringContaining("not searched in full"),
  });
  expect(await read({ file_path: "mixed.pdf" })).toEqual({
    text: expect.stringMatching(/holds page 2 of 2.*Refund terms\n\[page 2: mostly a scan/s),
    hasPages: true,
  });
  expect(await read({ file_path: "mixed.pdf", max_lines: 2 })).toMatchObject({ hasPages: false });
  expect(await read({ file_path: "mixed.pdf", pages: [1] })).toMatchObject({ hasPages: true });
  expect(JSON.stringify(await runTool(oski, "read_file", { file_path: "mixed.pdf" }))).toContain(
    "Refund terms",
  );
});

test("a page that holds a credential is not shown", async () => {
  await upload("keys.pdf", drawnPdf(PICTURE + at(50, 20, `ghp_${"a".repeat(36)}`)));
  expect(await read({ file_path: "keys.pdf", max_lines: 1 })).toEqual({
    text: expect.stringContaining("holds a credential"),
    hasPages: false,
  });
});

test("a search masks a token, even where its excerpt would cut through it", async () => {
  const token = `eyJ${"a".repeat(20)}.eyJ${"b".repeat(200)}.${"c".repeat(43)}`;
  await upload("news.md", `https://links.example.com/l/${token} is the bulletin. ${"More. ".repeat(80)}`);
  expect((await search("bulletin")).results[0].text).toContain("/l/[secret] is the bulletin");
});

test("a task is shown sixty pages at most, and still gets the text", async () => {
  await upload("long.pdf", drawnPdf(...Array.from({ length: 20 }, () => PICTURE + at(50, 20, "Footer"))));
  const look = () => callTool("read_file", { file_path: "long.pdf" });
  oski.model.script = inTurns(look(), look(), look(), look(), (request) => request.toolResults.at(-1).text);
  expect((await runTask(oski, "read it")).reply).toMatch(/60 pages.*Footer/s);
});

test("a web page is read and ranked as it is seen, and its source can still be read and searched", async () => {
  expect((await read({ file_path: "rates.html" })).text).toContain("# Per diem\nR&D gets $60\n");
  expect((await read({ file_path: "rates.html", source: true })).text).toContain(PAGE);
  expect((await search("R&D|track")).results).toEqual([
    { path: "rates.html", line: 2, text: "R&D gets $60" },
    { path: "rates.html", line: 2, text: "<script>track()</script>", place: "source" },
  ]);
  expect((await oski.api("GET", "/passages?q=banner")).body.passages).toEqual([]);
});

test("a model that saw only the rendering cannot replace the page", async () => {
  oski.model.script = inTurns(
    callTool("read_file", { file_path: "rates.html" }),
    callTool("write_file", { file_path: "rates.html", content: "# Per diem" }),
    (request) => request.toolResults.at(-1).text,
  );
  expect((await runTask(oski, "change it")).reply).toMatch(/Nothing was written.*source: true/);
});

test.each([
  ["a.zip", "PK\x03\x04\0\0", "cannot be read"],
  ["a.ppt", "\xd0\xcf\x11\xe0\0\0", /cannot be read|old format/],
  ["a.png", "\x89PNG", "damaged"],
  ["a.txt", "Caf\xe9", "UTF-8"],
])("the upload of %s says that it cannot be read", async (path, bytes, reason) => {
  expect((await upload(path, Buffer.from(bytes, "latin1"))).body.warning).toMatch(reason);
});

test("a CSV in a Windows code page is refused, and the file that was there stays", async () => {
  await upload("vendors.csv", Buffer.from("Café;1\n"));
  const refused = await upload("vendors.csv", Buffer.from("Café;2\n", "latin1"));
  expect(refused.status).toBe(400);
  expect(refused.body.error.message).toMatch(/vendors\.csv.*Windows-1252.*CSV UTF-8/);
  expect((await search("café")).results).toMatchObject([{ text: "Café;1" }]);
});
