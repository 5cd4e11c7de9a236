import { expect, test } from "vitest";
import { linesOf, office } from "./files.ts";

const read = (body, related = {}) =>
  linesOf("word", office(`<w:document><w:body>${body}</w:body></w:document>`, related));
const set = (name, value) => `<w:${name} w:val="${value}"/>`;
const run = (text, properties = "") => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
const p = (content, properties = "") =>
  `<w:p><w:pPr>${properties}</w:pPr>${content.startsWith("<") ? content : run(content)}</w:p>`;
const inList = (id, level = 0) => `<w:numPr>${set("ilvl", level)}${set("numId", id)}</w:numPr>`;
const level = (at, format, text, start = 1, more = "") =>
  `<w:lvl w:ilvl="${at}">${set("start", start)}${set("numFmt", format)}${set("lvlText", text)}${more}</w:lvl>`;
const definition = (id, levels) => `<w:abstractNum w:abstractNumId="${id}">${levels}</w:abstractNum>`;
const list = (id, of, more = "") => `<w:num w:numId="${id}">${set("abstractNumId", of)}${more}</w:num>`;
const cell = (content, properties = "") =>
  `<w:tc><w:tcPr>${properties}</w:tcPr>${content.startsWith("<") ? content : p(content)}</w:tc>`;
const row = (...cells) => `<w:tr>${cells.join("")}</w:tr>`;
const fieldMark = (type, data = "") => `<w:r><w:fldChar w:fldCharType="${type}">${data}</w:fldChar></w:r>`;
const field = (code, shown, data = "") =>
  `${fieldMark("begin", data)}<w:r><w:instrText>${code}</w:instrText></w:r>${fieldMark("separate")}${shown}${fieldMark("end")}`;

test("lists have their starts, levels, formats and restarts", async () => {
  const numbering =
    definition(
      1,
      level(0, "upperRoman", "%1.", 4) +
        level(1, "lowerLetter", "(%2)") +
        level(2, "decimal", "%1.%2.%3", 1, "<w:isLgl/>"),
    ) +
    definition(
      2,
      level(0, "bullet", "\uf0a8", 1, '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>') +
        level(1, "bullet", "o"),
    ) +
    list(1, 1) +
    list(2, 1) +
    list(3, 1, `<w:lvlOverride w:ilvl="0">${set("startOverride", 1)}</w:lvlOverride>`) +
    list(4, 2);
  const items = [
    [1, 0],
    [1, 1],
    [1, 1],
    [1, 2],
    [2, 0],
    [1, 1],
    [3, 0],
    [3, 0],
    [4, 0],
    [4, 1],
    [0, 0],
  ];
  expect(await read(items.map(([id, at]) => p("x", inList(id, at))).join(""), { numbering })).toEqual([
    "IV. x",
    "  (a) x",
    "  (b) x",
    "    4.2.1 x",
    "V. x",
    "  (a) x",
    "I. x",
    "II. x",
    "☐ x",
    "  - x",
    "x",
  ]);
});

test("headings, numbers and looks come through styles, in any language", async () => {
  const styles = `<w:style w:styleId="Titre2">${set("name", "heading 2")}<w:pPr>${inList(1)}</w:pPr></w:style>
    <w:style w:styleId="Clause">${set("basedOn", "Titre2")}</w:style>
    <w:style w:styleId="Loop">${set("basedOn", "Loop")}<w:rPr><w:strike/></w:rPr></w:style>`;
  const numbering = definition(1, level(0, "decimal", "Article %1")) + list(1, 1);
  const body =
    p("Fees", set("pStyle", "Titre2")) +
    p("Term", set("pStyle", "Clause")) +
    p(run("old") + run(" new", set("strike", 0)), set("pStyle", "Loop"));
  expect(await read(body, { styles, numbering })).toEqual([
    "## Article 1 Fees",
    "## Article 2 Term",
    "~~old~~ new",
  ]);
});

test("struck, raised, lowered and hidden text is marked, however it is split into runs", async () => {
  const up = set("vertAlign", "superscript");
  const runs = [
    run("$5", "<w:strike/>"),
    run("00 ", "<w:strike/>"),
    run("10"),
    run("6", set("position", 8)),
    run(" 1"),
    run("st", up),
    run(" x"),
    run("n", up),
    run(" H"),
    run("2", set("vertAlign", "subscript")),
    run(" draft", "<w:vanish/>"),
  ];
  const half = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>";
  expect(await read(p(runs.join("")) + p(half))).toEqual([
    "~~$500~~ 10⁶ 1st x^(n) H₂ [hidden: draft]",
    "(1)/(2)",
  ]);
});

test("tracked changes read as if accepted", async () => {
  const numbering = definition(1, level(0, "decimal", "%1.")) + list(1, 1);
  const endDeleted = `${inList(1)}<w:rPr><w:del/></w:rPr>`;
  const body =
    p(`<w:del>${run("gone")}</w:del>`, endDeleted) +
    p("Pay ", endDeleted) +
    p(`<w:ins>${run("now", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>")}</w:ins>`, inList(1)) +
    `<w:tbl>${row("<w:trPr><w:del/></w:trPr>", cell("gone"))}${row(cell("kept"))}</w:tbl>`;
  expect(await read(body, { numbering })).toEqual(["1. Pay now", "kept"]);
});

test("each cell stays in its column, and a merged one is in each of its rows", async () => {
  const begins = set("vMerge", "restart");
  const rows = [
    row(cell("Team", set("gridSpan", 2)), cell("Q2")),
    row(cell("Ops", begins), cell("a"), cell("$500", begins)),
    row(cell("", "<w:vMerge/>"), cell("b"), cell("", "<w:vMerge/>")),
    row(`<w:trPr>${set("gridBefore", 1)}</w:trPr>`, cell(`<w:tbl>${row(cell("c"), cell("d"))}</w:tbl>`)),
  ];
  expect(await read(`<w:tbl>${rows.join("")}</w:tbl>`)).toEqual([
    "Team\t[merged]\tQ2",
    "Ops\ta\t$500",
    "Ops\tb\t$500 [merged]",
    "\tc | d;",
  ]);
});

test("links, tick boxes and form values are there", async () => {
  const paragraphs = [
    `<w:hyperlink r:id="hyperlink">${run("here")}</w:hyperlink>`,
    field('HYPERLINK "https://example.com/b"', run("there")),
    '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Symbol" w:char="F0B3"/></w:r>',
    field("FORMCHECKBOX", "", `<w:checkBox>${set("default", 0)}<w:checked/></w:checkBox>`),
    field("FORMCHECKBOX", "", `<w:checkBox>${set("default", 1)}${set("checked", 0)}</w:checkBox>`),
    field(
      "FORMDROPDOWN",
      "",
      `<w:ddList>${set("result", 1)}${set("listEntry", "No")}${set("listEntry", "Yes")}</w:ddList>`,
    ),
    `<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>${run("Name")}</w:sdtContent></w:sdt>`,
  ];
  expect(await read(paragraphs.map((content) => p(content)).join(""))).toEqual([
    "[here](https://example.com/a)",
    "[there](https://example.com/b)",
    "☑≥",
    "☒",
    "☐",
    "Yes",
    "[not filled in: Name]",
  ]);
});

test("notes, comments and text boxes follow their paragraph, and headers the body", async () => {
  const box = `<w:txbxContent>${p("Boxed")}</w:txbxContent>`;
  const body = p(
    `${run("Fee")}<w:r><w:footnoteReference w:id="7"/><w:commentReference w:id="0"/>
    <mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></w:r>${run(" due ")}
    <w:r><wp:docPr descr="A map"/><pic:pic/><wp:docPr/><c:chart r:id="chart"/></w:r>`,
  );
  const related = {
    footnotes: `<w:footnote w:id="7">${p("Net of tax")}</w:footnote>`,
    comments: `<w:comment w:id="0" w:author="Legal">${p("Too high")}</w:comment>`,
    settings: `<w:footnotePr>${set("numFmt", "lowerLetter")}${set("numStart", 2)}</w:footnotePr>`,
    header1: `<w:hdr>${p("Draft")}</w:hdr>`,
    header2: `<w:hdr>${p("Draft")}</w:hdr>`,
    footer: `<w:ftr>${p("Page 1 of 3")}</w:ftr>`,
    chart: "<a:p><a:t>Sales</a:t></a:p>",
  };
  expect(await read(body, related)).toEqual([
    "Fee[^b] due [picture: A map][chart: Sales]",
    "[^b]: Net of tax",
    "[comment by Legal: Too high]",
    "[text box] Boxed",
    "[header]",
    "Draft",
  ]);
});
