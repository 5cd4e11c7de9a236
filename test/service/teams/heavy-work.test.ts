import { expect, test } from "vitest";
import { shareOski, until } from "../../support/index.ts";
import { CODEGEN, install, runTool } from "../tools/support.ts";
import { addTeam, allowing } from "./install.ts";

const oski = shareOski({ settings: { ...allowing("TSECOND"), ...CODEGEN } });
const MEGABYTE = Buffer.alloc(2 ** 20, "a line\n");
const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

let second: { api: typeof oski.api };

async function secondTeam() {
  if (second) return second;
  await addTeam(oski, "TSECOND");
  const { key } = (await oski.api("POST", "/teams/TSECOND/keys", { name: "admin", scope: "admin" })).body;
  second = { api: (method, route, body) => oski.api(method, route, body, key) };
  await second.api("PUT", "/files/logo.png", PIXEL);
  await install(second, "answer", "return 42;");
  return second;
}

/** Home's upload takes the turn, and keeps it for as long as R2 stalls. */
async function holdTurn(name) {
  await oski.failStorage("r2", { match: `put teams/home/files/${name}`, stallMs: 600_000 });
  const upload = oski.api("PUT", `/files/${name}`, MEGABYTE).catch(() => {});
  await until(() => oski.teamSql("SELECT 1 FROM index_stale WHERE path = ?", name));
  return { upload };
}

test("other teams' heavy work waits for the turn, and gets it when its holder is reset", async () => {
  const { api } = await secondTeam();
  await api("PUT", "/files/warm.md", "light");
  await oski.api("PUT", "/files/warm.md", "light");
  const { upload } = await holdTurn("held.txt");

  const ended = [];
  const heavy = Object.entries({
    upload: api("PUT", "/files/large.txt", MEGABYTE),
    document: api("POST", "/tools/read_file/run", { input: { file_path: "logo.png" } }),
    sandbox: runTool(second, "answer"),
  }).map(([name, work]) => work.then(() => ended.push(name)));
  for (let n = 0; n < 30; n++) expect((await api("PUT", `/files/light-${n}.md`, "light")).status).toBe(200);
  expect(ended).toEqual([]);

  // Erasing begins with a reset, of this one object.
  await oski.api("DELETE", "/team?confirm=home");
  await Promise.all([...heavy, upload]);
  expect((await api("GET", "/files/large.txt")).body).toHaveLength(MEGABYTE.length);
});
