import { expect, test, vi } from "vitest";
import { NotReleasedError } from "../../../src/client/index.ts";
import { shareOski, until } from "../../support/index.ts";
import { clientOf } from "./run.ts";

const oski = shareOski();
const deploy = (category) => ({ category, action: "Deploy on Thursday", irreversibility: "reversible" });

test("guard runs the action as edited and approved, once, and reports success", async () => {
  const client = clientOf(oski);
  const run = vi.fn((approved) => approved);
  async function onPending({ actionId }) {
    expect(run).not.toHaveBeenCalled();
    await oski.api("POST", `/actions/${actionId}/edit`, {
      version: 1,
      input: { action: "Deploy on Friday" },
    });
    await client.approve(actionId);
  }
  const { action, actionId } = await client.guard(deploy("edited"), run, { onPending });
  expect(action).toBe("Deploy on Friday");
  expect(run).toHaveBeenCalledOnce();
  expect(await client.getAction(actionId)).toMatchObject({ state: "succeeded" });
});

test("guard reports a failure, however long its message, and rethrows it", async () => {
  const client = clientOf(oski);
  const failure = new Error("disk full ".repeat(1000));
  const onPending = ({ actionId }) => client.approve(actionId);
  await expect(client.guard(deploy("failing"), () => Promise.reject(failure), { onPending })).rejects.toBe(
    failure,
  );
  expect(await client.listActions({ state: "failed" })).toMatchObject([{ category: "failing" }]);
});

test("guard runs nothing after a rejection, a timeout or an abort, and leaves nothing pending", async () => {
  const client = clientOf(oski);
  const run = vi.fn();
  const onPending = ({ actionId }) => client.reject(actionId, "Not today");
  const rejected = await client.guard(deploy("refused"), run, { onPending }).catch((error) => error);
  expect(rejected).toBeInstanceOf(NotReleasedError);
  expect(rejected).toMatchObject({
    code: "not_released",
    action: { state: "rejected", reason: "Not today" },
  });

  await expect(client.guard(deploy("slow"), run, { timeoutSeconds: 0.05 })).rejects.toMatchObject({
    action: { state: "cancelled" },
  });
  const stop = new AbortController();
  await expect(
    client.guard(deploy("aborted"), run, { signal: stop.signal, onPending: () => stop.abort() }),
  ).rejects.toMatchObject({ name: "AbortError" });
  await expect(client.guard({ ...deploy("keyed"), idempotencyKey: "k" }, run)).rejects.toThrow("use submit");

  expect(run).not.toHaveBeenCalled();
  expect(await client.listActions({ state: "pending" })).toEqual([]);
});

test("guard waits through a restart", async () => {
  const onPending = vi.fn();
  const result = clientOf(oski, { retries: 0 }).guard(deploy("patient"), () => "ran", { onPending });
  const [{ actionId }] = await until(() => onPending.mock.calls[0]);
  await oski.restart();
  await clientOf(oski).approve(actionId);
  expect(await result).toBe("ran");
});

test("the API's refusals keep their codes", async () => {
  await expect(clientOf(oski).getAction("a_none")).rejects.toMatchObject({ code: "not_found", status: 404 });
  await expect(clientOf(oski, { key: "wrong" }).status()).rejects.toMatchObject({ code: "unauthorized" });
});
