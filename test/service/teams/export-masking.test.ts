import { expect, test } from "vitest";
import { callTool, inTurns, shareOski, until } from "../../support/index.ts";

const oski = shareOski();
const KEY = `AKIA${"IOSFODNN7EXAMPLE"}`;

test("an export spares text like a credential only while its task or action is open", async () => {
  const pem = `-----BEGIN ${"PRIVATE"} KEY-----\nhunter2\n-----END PRIVATE KEY-----`;
  const content = `Log in at postgres://app:hunter2@db with\n${KEY}\n${pem}`;
  oski.model.script = inTurns(
    callTool("write_file", { file_path: "how.md", content }, { thinking: content }),
    `It has ${KEY}.`,
  );
  const leaking = async () => {
    await oski.idle();
    const lines = (await oski.api("GET", "/export")).body.split("\n");
    return [
      ...new Set(lines.filter((line) => /AKIA|hunter2/.test(line)).map((line) => JSON.parse(line).table)),
    ];
  };
  const { id } = (await oski.api("POST", "/tasks", { text: "write it down" })).body;
  const [{ actionId }] = await until(
    async () => (await oski.api("GET", "/actions?state=pending")).body.actions,
  );
  expect(await leaking()).toEqual(["actions", "steps"]);

  await oski.api("POST", `/actions/${actionId}/decision`, { decision: "reject" });
  await until(async () => (await oski.api("GET", `/tasks/${id}`)).body.state === "done");
  expect(await leaking()).toEqual([]);
});
