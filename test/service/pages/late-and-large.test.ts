import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { ADMIN_TOKEN, shareOski, until } from "../../support/index.ts";
import { formsIn, loginLink, signIn, tokenOf, visit } from "./visitor.ts";

const oski = shareOski();

/** The upload form as a browser sends it, in a stream that the test feeds. */
async function beginUpload(visitor, name, bytes) {
  const form = new FormData();
  for (const [field, value] of formsIn((await visitor.get("/files")).text).at(-1).fields)
    form.append(field, value);
  form.append("file", new File([bytes], name));
  const encoded = new Response(form);
  const headers = { "content-type": encoded.headers.get("content-type"), origin: oski.url };
  const whole = Buffer.from(await encoded.arrayBuffer());
  const send = (body) =>
    fetch(`${oski.url}/files`, {
      method: "POST",
      body,
      duplex: "half",
      redirect: "manual",
      headers: {
        ...headers,
        cookie: visitor.cookie,
        ...(!body.length && { "content-length": whole.length }),
      },
    });
  return { whole, send };
}

test("an upload keeps every byte, and one that is cut short changes nothing", async () => {
  const admin = await signIn(oski, "UADMIN");
  const stored = async (name) =>
    Buffer.from(
      await (
        await fetch(`${oski.url}/api/v1/files/${name}`, {
          headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
        })
      ).arrayBuffer(),
    );
  for (const bytes of [Buffer.alloc(0), Buffer.from("\r\n--\r\n\r\n"), randomBytes(3_000_000)]) {
    expect((await admin.upload(new File([bytes], "café.bin"))).status).toBe(303);
    expect((await stored("café.bin")).equals(bytes)).toBe(true);
  }
  for (const size of [2000, 2_000_000]) {
    const { whole, send } = await beginUpload(admin, "café.bin", randomBytes(size));
    expect((await send(whole.subarray(0, -1000))).status).toBeGreaterThanOrEqual(400);
    expect(await stored("café.bin")).toHaveLength(3_000_000);
  }
});

test("an upload reaches its team, and so the turn for heavy work, before the rest of it is read", async () => {
  const admin = await signIn(oski, "UADMIN");
  const { whole, send } = await beginUpload(admin, "slow.bin", randomBytes(3_000_000));
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  // The team notes the address of each request that reaches it.
  const origin = () => oski.teamSql("SELECT 1 FROM meta WHERE key = 'origin'");
  await oski.teamSql("DELETE FROM meta WHERE key = 'origin'");
  await oski.restart();
  expect(await origin()).toEqual([]);
  const answer = send(readable);
  await writer.write(whole.subarray(0, 2_000_000));
  await until(origin, { what: "the upload to reach the team" });
  await writer.write(whole.subarray(2_000_000));
  await writer.close();
  expect((await answer).status).toBe(303);
});

test("a signed-out cookie's upload is refused, and the form is kept", async () => {
  const admin = await signIn(oski, "UADMIN");
  const copy = visit(oski, admin.cookie);
  await admin.press(await admin.get("/"), "Sign out");
  const { status, text } = await copy.upload(new File([randomBytes(5_000_000)], "late.bin"), "menus");
  expect([status, text]).toEqual([401, expect.stringContaining("menus")]);
});

test("a stale page does not lift a newer pause", async () => {
  const [first, second] = [await signIn(oski, "UADMIN"), await signIn(oski, "UADMIN2")];
  const isPaused = async () => (await oski.api("GET", "/status")).body.paused;
  const stale = await first.press(await first.get("/trust"), "Pause");
  await second.press(await second.press(await second.get("/trust"), "Resume"), "Pause");
  const refused = await first.press(stale, "Resume");
  expect([refused.status, await isPaused()]).toEqual([409, true]);
  await first.press(refused, "Resume");
  expect(await isPaused()).toBe(false);
});

test("a used sign-in link does not work again after an erase, and a new one does", async () => {
  const token = tokenOf(await loginLink(oski, "UADMIN"));
  expect((await visit(oski).post("/login", { token })).status).toBe(303);
  expect((await oski.api("DELETE", "/team?confirm=home")).status).toBe(200);
  expect((await visit(oski).post("/login", { token })).status).toBe(401);
  await signIn(oski, "UADMIN");
});
