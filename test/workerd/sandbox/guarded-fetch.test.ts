import { expect, test, vi } from "vitest";
import { guardedFetch } from "../../../src/agent/guarded-fetch.ts";

const secrets = [{ host: "a.test", header: "x-key", prefix: "Key ", value: "s3/cret" }];
const guard = (fetch) =>
  guardedFetch({ fetch, hosts: ["a.test", "b.test", "127.0.0.1:81"], getOnly: true, secrets });

test.each([
  ["https://sub.a.test/"],
  ["https://a.test:8443/"],
  ["http://a.test/"],
  ["http://127.0.0.1:82/"],
  ["https://a.test/", { headers: { "X-HTTP-Method-Override": "DELETE" } }],
])("refuses %s %j", async (url, init) => {
  const fetch = vi.fn();
  await expect(guard(fetch)(url, init)).rejects.toMatchObject({ code: "forbidden" });
  expect(fetch).not.toHaveBeenCalled();
});

test("checks each redirect and carries no secret over one", async () => {
  const next = ["https://b.test/", "http://127.0.0.1:81/", "https://c.test/"];
  const fetch = vi.fn(async () => Response.redirect(next.shift()));
  await expect(guard(fetch)("https://a.test/")).rejects.toThrow("c.test is not approved");
  expect(fetch.mock.calls.map(([, init]) => init.headers.get("x-key"))).toEqual(["Key s3/cret", null, null]);
});

test("masks a secret in a body, a header and an error", async () => {
  const echo = async () => new Response("é s3/cret s3%2Fcret", { headers: { echo: "s3/cret" } });
  const response = await guard(echo)("https://a.test/");
  expect([await response.text(), response.headers.get("echo")]).toEqual(["é [secret] [secret]", "[secret]"]);
  await expect(guard(() => Promise.reject(new Error("bad s3/cret")))("https://a.test/")).rejects.toThrow(
    "bad [secret]",
  );
});
