import { expect, test } from "vitest";
import { linkCitations, streamWithLinks } from "../../../src/agent/citations.ts";

const seen = [
  { path: "hr/leave.md", lines: [10, 20] },
  { path: "hr/leave.md", lines: [40, 50], heading: "Sick leave" },
  { path: "a/index.md" },
  { path: "b/index.md" },
  { path: "app/[id] (old), #2.md" },
];
const link = (text) => linkCitations(text, seen, "https://o.test/v");
const leave = (lines) =>
  `[hr/leave.md](https://o.test/v?path=hr/leave.md&lines=${lines}#L${lines.split("-")[0]})`;

test.each([
  ["[hr/leave.md:40-50]", leave("40-50")],
  ["[hr/leave.md:12]", leave("12-12")],
  ["[./hr/leave.md#L12-L14]", leave("12-14")],
  ["[leave.md, lines 41–42]", leave("41-42")],
  ["[`hr/leave.md:12-14, 18`]", leave("12-14")],
  ["[hr/leave.md#sick-leave]", leave("40-50")],
  ["[hr/leave.md]", leave("10-20")],
  ["[hr/leave.md:900]", leave("10-20")],
  ["[hr/leave.md:12][hr/leave.md:41]", `${leave("12-12")}, ${leave("41-41")}`],
  ["[hr/leave.md:12; a/index.md]", `${leave("12-12")}, [a/index.md](https://o.test/v?path=a/index.md)`],
  ["[hr/leave.md: ask first]", leave("10-20").replace("md]", "md: ask first]")],
  ["Yes![hr/leave.md]", `Yes! ${leave("10-20")}`],
  ["[the policy](hr/leave.md:12)", leave("12-12").replace("[hr/leave.md]", "[the policy]")],
  [
    "[app/[id] (old), #2.md]",
    String.raw`[app/\[id\] (old), #2.md](https://o.test/v?path=app/%5Bid%5D+%28old%29%2C+%232.md)`,
  ],
])("%s becomes a link", (written, linked) => {
  expect(link(written)).toBe(linked);
});

test.each([
  "[hr/pay.md:3]",
  "[index.md]",
  "- [ ] and [x] and items[0] and [:]",
  "[hr/leave.md](https://example.com)",
  "`[hr/leave.md]`",
  "```\n[hr/leave.md]\n```",
])("%j stays as it is", (written) => {
  expect(link(written)).toBe(written);
});

test("a stream says what the whole answer does, however it is cut", () => {
  const text =
    "Yes [hr/leave.md:12][a/index.md], `x[hr/leave.md]` [a](https://e.test) [b](a/index.md)\n```\n[hr/leave.md]\n```\n[ open\n[app/[id] (old), #2.md] [leave.md]";
  for (let size = 1; size < 40; size++) {
    let sent = "";
    const stream = streamWithLinks(link, (piece) => (sent += piece));
    for (let at = 0; at < text.length; at += size) stream.add(text.slice(at, at + size));
    stream.end();
    expect(sent).toBe(link(text));
  }
});

test("a line of brackets that never close, as in a coloured log, is passed on", () => {
  const line = `${"[31m error in the build ".repeat(40)}\n`;
  let sent = "";
  streamWithLinks(link, (piece) => (sent += piece)).add(line);
  expect(sent).toBe(line);
});
