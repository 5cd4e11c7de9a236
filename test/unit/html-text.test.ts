import { expect, test } from "vitest";
import { renderHtml } from "../../src/workspace/formats/html.ts";
import { Pacer } from "../../src/workspace/pacer.ts";

async function render(slices) {
  const source = slices.map((text) => ({ text }));
  return (await Array.fromAsync(renderHtml(source, new Pacer()))).map(({ text }) => text).join("");
}

test.each([
  [
    "headings and paragraphs",
    "<title>Travel</title><style>p{}</style><h2>Per\n diem</h2><p>R&amp;D <b>pa</b>ys<br>10<sup>6</sup><p><del>$5</del> $4",
    "Travel\n## Per diem\nR&D pays\n10^6\n~~$5~~ $4\n",
  ],
  [
    "nothing that is unseen",
    '<script>a("<p>x")</script><!-- y --><div hidden><p>z</div><p style="display: none">w</p><svg><path/></svg>Seen',
    "Seen\n",
  ],
  [
    "lists with their numbers",
    '<ol start="4"><li><p>Drain<ul><li>first</ul><li>Restart</ol><ol type="I"><li value="9">Nine</ol>',
    "4. Drain\n  - first\n5. Restart\nIX. Nine\n",
  ],
  [
    "links and pictures",
    '<a href="/a">the <i>policy</i> </a>and <a href="#top">top</a><a href="/b"></a> <img alt="A map">',
    "[the policy](/a) and top [picture: A map]\n",
  ],
  [
    "each cell under its heading",
    `<table><tr><th>Team <th>Q1<th>Q2<tr><td rowspan="2">Ops<td>\n<td> 7
     <tr><td><p>a<p>b</td><td>9<tr><td colspan="2">All<td>16</table>`,
    "Team\tQ1\tQ2\nOps\t\t7\nOps\ta; b\t9\nAll\t\t16\n",
  ],
  [
    "a form's state",
    '<input type="checkbox" checked>Paid <input type="radio">Late <select><option>A<option selected>B</select><input type="password" value="x">',
    "[x] Paid [ ] Late B\n",
  ],
  ["code as typed", "<pre><code>a\n  # b</code></pre>Run <code>x</code>", "```\na\n  # b\n```\nRun `x`\n"],
])("a page gives %s, however it arrives", async (_, html, text) => {
  expect(await render([html])).toBe(text);
  expect(await render([...html])).toBe(text);
});

test("a page that nests without end is refused", async () => {
  await expect(render(["<div>".repeat(100_000)])).rejects.toThrow("nests");
});

test("a small page whose merged cells repeat without end is refused as too large", async () => {
  const cells = `<td rowspan=9999>${"word ".repeat(400)}`.repeat(100);
  await expect(render([`<table><tr>${cells}`, "<tr>".repeat(5000)])).rejects.toThrow("MB of text");
});
