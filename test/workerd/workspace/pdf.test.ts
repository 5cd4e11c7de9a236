import { expect, test } from "vitest";
import { withPdf } from "../../../src/workspace/formats/pdf.ts";
import { Pacer } from "../../../src/workspace/pacer.ts";
import { at, drawnPdf, PICTURE } from "./pdf-files.ts";

const pagesOf = (bytes) => withPdf(bytes, new Pacer(), ({ passages }) => Array.fromAsync(passages));
const textOf = async (...page) => (await pagesOf(drawnPdf(page)))[0].text;
const field = (x, y, entries, width = 100) =>
  `/Subtype/Widget/T(f${x}-${y})/Rect[${x} ${y - 4} ${x + width} ${y + 12}]${entries}`;
const tick = (x, y, state) => field(x, y, `/FT/Btn/V/${state}/AS/${state}/AP<</N<</Yes 4 0 R>>>>`, 12);

test("a form's values and ticks stand beside their labels", async () => {
  const labels = at(50, 700, "Vendor:") + at(50, 600, "Plan:") + at(66, 500, "Paid") + at(216, 500, "Late");
  expect(
    await textOf(
      labels + at(50, 400, "From: ______________ To: ______________"),
      field(150, 600, "/FT/Ch/V(y)/Opt[[(m)(Monthly)][(y)(Yearly)]]"),
      field(150, 700, "/FT/Tx/V(Acme)"),
      field(300, 700, "/FT/Tx/V(unseen)/F 2"),
      tick(50, 500, "Yes"),
      tick(200, 500, "Off"),
      field(86, 400, "/FT/Tx/V(May)", 80),
      field(205, 400, "/FT/Tx/V(June)", 80),
      field(50, 650, "/FT/Tx/V(Urgent)/TU(Remarks)"),
    ),
  ).toMatch(/^Vendor:\tAcme\nRemarks: Urgent\nPlan:\tYearly\n\[x\] Paid\t\[ \] Late\nFrom:\sMay\sTo:\sJune$/);
});

test("a link's address follows its words, and comments follow the page", async () => {
  expect(
    await textOf(
      at(50, 700, "See the policy before you book."),
      "/Subtype/Link/Rect[75 696 127 712]/A<</S/URI/URI(https://example.com/p)>>",
      "/Subtype/Text/Rect[9 9 20 20]/T(Finance)/Contents(Do not pay)",
    ),
  ).toBe("See the policy (https://example.com/p) before you book.\n[comment by Finance: Do not pay]");
});

const CELLS = [
  [50, 700, "Team"],
  [150, 700, "Q1"],
  [200, 700, "Q2"],
  [220, 700, "Q3"],
  [50, 680, "Ops"],
  [200, 680, "7"],
  [50, 660, "Sales"],
  [150, 660, "1"],
  [220, 660, "9"],
];

test.each([
  ["row", CELLS],
  ["column", CELLS.toSorted(([a], [b]) => a - b)],
])("a table that is drawn by %s keeps each value under its heading", async (_, cells) => {
  expect(await textOf(cells.map((cell) => at(...cell)).join(""))).toBe(
    "Team\tQ1\tQ2\tQ3\nOps\t\t7\nSales\t1\t\t9",
  );
});

test("two columns of prose are read one after the other", async () => {
  const lines = (side) => [1, 2, 3, 4, 5].map((line) => `This is line ${line} of the ${side} column`);
  const column = (x, side) => lines(side).map((text, line) => at(x, 700 - 14 * line, text));
  expect(await textOf([...column(50, "left"), ...column(320, "right")].join(""))).toBe(
    [...lines("left"), ...lines("right")].join("\n"),
  );
});

test("each page says what its text leaves out", async () => {
  const prose = Array.from({ length: 20 }, (_, line) =>
    at(50, 700 - 14 * line, "Words enough for a whole line."),
  );
  const pages = await pagesOf(
    drawnPdf(
      `q 60 0 0 30 9 750 cm /Picture Do Q ${at(50, 700, "Under a logo")}`,
      PICTURE,
      PICTURE + at(50, 20, "Scanned with a phone"),
      at(50, 700, "\\000\\067\\000\\003\\000\\024\\000\\025", "Bare"),
      at(50, 700, "Plain") + at(50, 600, "\\202\\240", "Lost"),
      `${at(50, 700, "$500 $400")} 50 703.5 m 76 703.5 l S`,
      PICTURE + prose.join(""),
      "",
    ),
  );
  expect(pages.map(({ place }) => place)).toEqual([
    "page 1",
    "page 2: a scan or picture",
    "page 3: mostly a scan or picture",
    "page 4: text missing or garbled",
    "page 5: text missing or garbled",
    "page 6: with struck text",
    "page 7: with a picture",
    "page 8: blank",
  ]);
});

test("only the pages that are asked for are shown, twenty at a time", async () => {
  const long = drawnPdf(...Array.from({ length: 30 }, (_, page) => at(50, 700, `Sheet ${page + 1}`)));
  const show = (numbers) => withPdf(long, new Pacer(), ({ pages }) => pages.show(numbers));
  const { media } = await show([7, 3]);
  expect((await pagesOf(media.bytes)).map(({ text }) => text)).toEqual(["Sheet 3", "Sheet 7"]);
  expect(await show(Array.from({ length: 30 }, (_, page) => page + 1))).toMatchObject({
    media: { maxTokens: 160_000 },
    note: expect.stringMatching(/holds pages 1-20 of 30\. To see pages 21-30/),
  });
  await expect(show([31])).rejects.toThrow("last page of this PDF is 30");
});
