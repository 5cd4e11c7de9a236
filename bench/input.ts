import assert from "node:assert/strict";
import { callTool, inTurns, type ModelRequest, type Reply } from "../src/dev/stand-ins/index.ts";
import { BYTES_PER_TOKEN } from "../src/dev/stand-ins/model/script.ts";
import type { Bench } from "./support/bench.ts";
import { type Files, noteWriter, upload } from "./support/corpus.ts";
import { type Figure, formatNumber, markdownTable, withinTimes } from "./support/figures.ts";
import { answerTo, Mentions } from "./support/mentions.ts";
import { patiently, pollUntil } from "./support/timing.ts";

/** The same four tasks on the Node oski-agent, which does not cache. Recorded once; it is not run here. */
const UNCACHED_PEER_BYTES = 204_108;
const CACHE_WRITE_RATE = 1.25;
const CACHE_READ_RATE = 0.1;

const NOTES = ["notes/launch.md", "notes/support.md", "notes/vendors.md"];
const read = (path: string): Reply => callTool("read_file", { file_path: path });
const search = callTool("search_code", { query: "overdue" });
const draft = callTool("slack_post_draft", {
  channel: "#general",
  text: "Overdue this week: the domain renewal, the launch checklist and two vendor invoices.",
});
const TASKS: [text: string, steps: Reply[]][] = [
  ["What can you do?", []],
  ["What is left on the TODO?", [read("TODO.md")]],
  ["Draft an update on what is overdue.", [search, ...NOTES.slice(0, 2).map(read), draft]],
  ["Draft the weekly update from everything.", [search, ...["TODO.md", ...NOTES].map(read), draft]],
];

/** The cache's share is what the stand-in reported. All the rest of the request counts in full. */
function splitBytes({ bytes, usage }: ModelRequest): { plain: number; written: number; read: number } {
  const written = (usage?.cache_creation_input_tokens ?? 0) * BYTES_PER_TOKEN;
  const read = (usage?.cache_read_input_tokens ?? 0) * BYTES_PER_TOKEN;
  return { plain: bytes - written - read, written, read };
}

function totalsOf(requests: ModelRequest[]): { sent: number; written: number; read: number; billed: number } {
  const totals = { sent: 0, written: 0, read: 0, billed: 0 };
  for (const { plain, written, read } of requests.map(splitBytes)) {
    totals.sent += plain + written + read;
    totals.written += written;
    totals.read += read;
    totals.billed += plain + written * CACHE_WRITE_RATE + read * CACHE_READ_RATE;
  }
  return totals;
}

/** The model input that four tasks in a row are billed for, from a cold cache. */
export async function input(bench: Bench): Promise<Figure[]> {
  const rig = await bench.start();
  const { model, slack } = rig;
  const write = noteWriter(4);
  const title = "# One item is overdue";
  const files: Files = NOTES.map((path) => [path, write(4000, title)]);
  await upload(rig, [["TODO.md", write(1600, title)], ...files]);
  const mentions = new Mentions(rig);

  const rows: string[][] = [];
  for (const [text, steps] of TASKS) {
    const before = model.requests.length;
    model.script = inTurns(...steps, answerTo);
    const { answeredAt } = await mentions.send(text);
    if (steps.includes(draft)) {
      let pending: { actionId: string } | undefined;
      await pollUntil("the draft", async () => {
        [pending] = (await rig.api<{ actions: (typeof pending)[] }>("GET /actions?state=pending")).actions;
        return pending !== undefined;
      });
      await rig.api(`POST /actions/${pending?.actionId}/decision`, { decision: "approve" });
    }
    await patiently("an answer", answeredAt);
    const requests = model.requests.slice(before);
    const results = requests.flatMap((request) => request.toolResults);
    assert.equal(results.filter((result) => !result.isError).length, steps.length, JSON.stringify(results));
    rows.push([text, ...[requests.length, ...Object.values(totalsOf(requests))].map(formatNumber)]);
  }
  await pollUntil("both drafts to be posted", () => slack.postsIn("CGENERAL").length === 2);
  mentions.checkAnsweredOnce();

  const header = ["Task", "Calls", "Bytes sent", "Written to cache", "Read from cache", "Billed"];
  bench.notes.push(markdownTable(header, rows));
  return [
    {
      work: "Input billed for the four tasks",
      value: totalsOf(model.requests).billed,
      unit: "bytes",
      beside: ["Node oski-agent", UNCACHED_PEER_BYTES],
      target: withinTimes(0.5),
    },
  ];
}
