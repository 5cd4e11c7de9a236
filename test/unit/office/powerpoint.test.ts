import { expect, test } from "vitest";
import { linesOf, office, zip } from "./files.ts";

const deck = (slides) => {
  const ids = Object.keys(slides).map((id) => `<p:sldId id="256" r:id="${id}"/>`);
  const commentAuthors = '<p:cmAuthor id="0" name="Legal"/>';
  return office(`<p:presentation><p:sldIdLst>${ids.join("")}</p:sldIdLst></p:presentation>`, {
    ...slides,
    commentAuthors,
  });
};
const read = (slides) => linesOf("powerpoint", deck(slides));
const p = (text, properties = "") => `<a:p>${properties}<a:r><a:t>${text}</a:t></a:r></a:p>`;
const shape = (kind, paragraphs) => `<p:sp>${kind}<p:txBody>${paragraphs}</p:txBody></p:sp>`;
const slide = (shapes, more = "") => `<p:sld ${more}>${shapes}</p:sld>`;

test("slides come in the deck's order, each with its title first, then its notes and comments", async () => {
  const notes = shape('<p:ph type="body"/>', p("Say this")) + shape('<p:ph type="sldNum"/>', p("1"));
  const slides = {
    slide2: [
      slide(shape("", p("Body")) + shape('<p:ph type="title"/>', p("Plan"))),
      {
        notesSlide: `<p:notes>${notes}</p:notes>`,
        comments: '<p:cm authorId="0"><p:text>Check</p:text></p:cm>',
      },
    ],
    slide1: slide(shape('<p:cNvPr hidden="1"/>', p("Old")), 'show="0"'),
  };
  expect(await read(slides)).toEqual([
    "[slide 1]",
    "# Plan",
    "Body",
    "[speaker notes] Say this",
    "[comment by Legal: Check]",
    "[slide 2 (hidden)]",
    "[hidden: Old]",
  ]);
});

test("bullets and numbers come from the paragraph, the layout or the master", async () => {
  const slideMaster = '<p:bodyStyle><a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr></p:bodyStyle>';
  const layout = shape('<p:ph idx="1"/>', '<a:lvl2pPr><a:buAutoNum type="alphaLcParenR"/></a:lvl2pPr>');
  const [inner, fourth] = [
    '<a:pPr lvl="1"/>',
    '<a:pPr><a:buAutoNum type="arabicPeriod" startAt="4"/></a:pPr>',
  ];
  const body = ["", inner, inner, fourth, inner, fourth, "<a:pPr><a:buNone/></a:pPr>"].map((own) =>
    p("x", own),
  );
  const slides = {
    slide: [slide(shape('<p:ph idx="1"/>', body.join(""))), { slideLayout: [layout, { slideMaster }] }],
  };
  expect(await read(slides)).toEqual(["[slide 1]", "- x", "  a) x", "  b) x", "4. x", "  a) x", "5. x", "x"]);
});

test("tables keep their merges, runs their looks and links, and diagrams their words", async () => {
  const table = `<a:tbl><a:tr><a:tc rowSpan="2">${p("EMEA")}</a:tc><a:tc>${p("a")}</a:tc></a:tr><a:tr><a:tc vMerge="1"/><a:tc>${p("b")}</a:tc></a:tr></a:tbl>`;
  const runs = `<a:r><a:rPr strike="sngStrike"/><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r>
    <a:r><a:rPr><a:hlinkClick r:id="hyperlink"/></a:rPr><a:t> here</a:t></a:r>`;
  const frames = [table, '<dgm:relIds r:dm="diagramData"/>'].map(
    (content) => `<p:graphicFrame>${content}</p:graphicFrame>`,
  );
  const slides = {
    slide: [slide(frames.join("") + shape("", `<a:p>${runs}</a:p>`)), { diagramData: p("Plan") + p("Do") }],
  };
  expect(await read(slides)).toEqual([
    "[slide 1]",
    "EMEA\ta",
    "EMEA\tb",
    "[diagram: Plan; Do]",
    "~~10~~⁶ [here](https://example.com/a)",
  ]);
});

test("hundreds of slides are read from behind a large picture", async () => {
  const slides = Object.fromEntries(
    Array.from({ length: 300 }, (_, at) => [`slide${at}`, slide(shape("", p(`s${at}`)))]),
  );
  const file = zip({ "picture.png": "x".repeat(4_000_000), ...deck(slides) }, { level: 0 });
  expect((await linesOf("powerpoint", file)).slice(-2)).toEqual(["[slide 300]", "s299"]);
});
