import { expect, test } from "vitest";
import { callTools, inTurns, shareOski, until } from "../../support/index.ts";
import { answerTo, runTask } from "../conversation.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

const oski = shareOski({ files: { "dot.png": PNG } });
const usage = async () => (await fetch(`${oski.url}/__test/usage`, { method: "POST", body: "{}" })).json();

const readTwice = (file_path) =>
  inTurns(callTools(["read_file", { file_path }], ["read_file", { file_path }]), ({ toolResults }) =>
    toolResults.map(({ isError, text }) => (isError ? text : "read")).join(),
  );

test("two reads of one image write it to R2 once", async () => {
  oski.model.script = readTwice("dot.png");
  expect((await runTask(oski, "look twice")).reply).toBe("read,read");
  expect((await usage()).refusedWrites).toBe(0);
});

test("two reads of one attachment write it to R2 once", async () => {
  oski.model.script = (request) => readTwice(request.text.match(/attachment:\w+/)[0])(request);
  const asked = await oski.slack.shareFile("<@UBOT> read twice", { name: "a.txt", content: "alpha" });
  expect(await answerTo(oski.slack, asked)).toMatch(/^read,read\n/);
  expect((await usage()).refusedWrites).toBe(0);
});

test("a file that is saved twice within a second keeps the second text", async () => {
  const saves = await Promise.all(["one", "one"].map((text) => oski.api("PUT", "/files/quick.md", text)));
  saves.push(await oski.api("PUT", "/files/quick.md", "two"));
  expect(saves.map(({ status }) => status < 300)).toEqual([true, true, true]);
  expect((await oski.api("GET", "/files/quick.md")).body).toBe("two");
});

test("re-indexing spreads its files over several alarms", async () => {
  const names = Array.from({ length: 330 }, (_, n) => `teams/home/files/many/${n}.md`);
  for (const name of names) await oski.bucket.put(name, "gamma");
  await oski.api("POST", "/search/reindex");
  const readCount = async () => (await usage()).readsByAlarm.reduce((sum, reads) => sum + reads);
  await until(async () => (await readCount()) >= names.length, { timeoutMs: 150_000 });
  await oski.idle();
  expect(Math.max(...(await usage()).readsByAlarm)).toBeLessThanOrEqual(300);
  expect(await oski.teamSql("SELECT count(*) AS n FROM index_blocks WHERE path LIKE 'many/%'")).toEqual([
    { n: names.length },
  ]);
});

test("requests, Slack's events and the cron trigger all say where a team's object belongs", async () => {
  await oski.cron();
  expect((await usage()).locationHints).toEqual(["enam"]);
  await oski.restart({ OSKI_LOCATION_HINT: "WEUR" });
  await Promise.all([oski.cron(), oski.api("GET", "/status"), oski.slack.mention("status")]);
  expect((await usage()).locationHints).toEqual(["weur"]);
});
