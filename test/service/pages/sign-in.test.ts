import { expect, test } from "vitest";
import { ADMIN_TOKEN, shareOski } from "../../support/index.ts";
import { actionOf, loginLink, noticeIn, propose, signIn, submit, tokenOf, visit } from "./visitor.ts";

const oski = shareOski();
const MINUTE_MS = 60_000;

test("GET and HEAD on every link of a card, and on its sign-in link, change nothing", async () => {
  const { id, path, card } = await propose(oski, "slack_post_draft", { channel: "#general", text: "Ships" });
  const link = await loginLink(oski, "UADMIN");
  const links = JSON.stringify(card.blocks).match(/http:[^"|>]+/g);
  expect(links).toContain(oski.url + path);

  for (const visitor of [visit(oski), await signIn(oski, "UADMIN")]) {
    for (const url of [...links, link, `${path}?intent=approve&version=1`]) {
      expect((await visitor.head(url)).status).toBeLessThan(400);
      expect((await visitor.get(url)).headers.get("set-cookie")).toBeNull();
    }
  }

  expect((await actionOf(oski, id)).state).toBe("pending");
  expect((await visit(oski).post("/login", { token: tokenOf(link) })).status).toBe(303);
});

test("a link works once, however many use it at the same time", async () => {
  const token = tokenOf(await loginLink(oski, "UMEMBER"));
  const answers = await Promise.all([1, 2, 3].map(() => visit(oski).post("/login", { token })));
  expect(answers.map(({ status }) => status).sort()).toEqual([303, 401, 401]);
  expect(answers.find(({ status }) => status === 303).headers.get("set-cookie")).toMatch(
    /HttpOnly; SameSite=Lax/,
  );
});

test("a stranger cannot tell an action from none, and a link's token is no session", async () => {
  const { id, path } = await submit(oski);
  const token = tokenOf(await loginLink(oski, "UADMIN"));
  for (const stranger of [visit(oski), visit(oski, `oski_session=${token}`)]) {
    for (const asked of [path, "/approvals/a_0000000000"]) {
      const turnedAway = { status: 303, location: `/login?next=${encodeURIComponent(asked)}`, text: "" };
      expect(await stranger.get(asked)).toMatchObject(turnedAway);
      const posted = await stranger.post(asked, { intent: "approve", version: 1 });
      expect([posted.status, noticeIn(posted.text)]).toEqual([401, "Your sign-in has ended."]);
    }
  }
  expect((await actionOf(oski, id)).state).toBe("pending");
});

test.each([
  {},
  { origin: "http://elsewhere.invalid" },
  { origin: "null" },
  { "sec-fetch-site": "same-site" },
  { "content-type": "application/json" },
])("a POST with %j is refused", async (headers) => {
  const { id, path } = await submit(oski);
  const operator = await signIn(oski);
  for (const target of [path, "/login", "/logout"]) {
    const fields = { intent: "approve", version: 1, adminToken: ADMIN_TOKEN };
    expect((await operator.post(target, fields, headers)).status).toBe(403);
  }
  expect((await actionOf(oski, id)).state).toBe("pending");
});

test.each([
  ["/tasks?from=3", "/tasks?from=3"],
  ["//elsewhere.invalid", "/"],
  ["/\\elsewhere.invalid", "/"],
  ["/.//elsewhere.invalid", "/"],
  ["/\t/elsewhere.invalid", "/"],
  ["https://elsewhere.invalid/x", "/"],
  ["javascript:alert(1)", "/"],
])("after signing in, next=%j leads to %s", async (next, location) => {
  expect(await visit(oski).post("/login", { adminToken: ` ${ADMIN_TOKEN}\n`, next })).toMatchObject({
    location,
  });
});

test("pages, redirects and errors allow no script, frame or cache, and the API keeps its own errors", async () => {
  const operator = await signIn(oski);
  const answers = [
    await operator.get("/login"),
    await operator.get("/approvals/none"),
    await visit(oski).get("/approvals/none"),
  ];
  expect(answers.map(({ status }) => status)).toEqual([200, 404, 303]);
  for (const { headers } of answers) {
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none';.*frame-ancestors 'none'$/);
    expect(headers.get("cache-control")).toBe("no-store");
    expect(headers.get("referrer-policy")).toBe("same-origin");
  }
  expect((await oski.api("POST", "/nothing")).body.error.code).toBe("not_found");
});

test("a wrong token is refused, and signing out ends the session", async () => {
  const { path } = await submit(oski);
  expect((await visit(oski).post("/login", { adminToken: "guess" })).status).toBe(401);
  const operator = await signIn(oski);
  expect((await operator.get(path)).status).toBe(200);
  await operator.post("/logout");
  expect((await operator.get(path)).status).toBe(303);
});

test("links and sessions run out, and a session loses the rights that its person loses", async () => {
  const { path } = await submit(oski);
  const link = await loginLink(oski, "UMEMBER");
  const [leaver, member] = [await signIn(oski, "UMEMBER2"), await signIn(oski, "UMEMBER")];
  oski.slack.addUser("UMEMBER2", { deleted: true });

  await oski.advanceClock(11 * MINUTE_MS);
  expect((await visit(oski).post("/login", { token: tokenOf(link) })).status).toBe(401);
  expect((await leaver.get(path)).status).toBe(403);
  expect((await member.get(path)).status).toBe(200);

  await oski.advanceClock(12 * 60 * MINUTE_MS);
  expect((await member.get(path)).status).toBe(303);
});

test("a new admin token ends the operator's session, and no one else's", async () => {
  const { path } = await submit(oski);
  const [operator, member] = [await signIn(oski), await signIn(oski, "UMEMBER")];
  await oski.restart({ OSKI_ADMIN_TOKEN: `new-${ADMIN_TOKEN}` });
  expect((await operator.get(path)).status).toBe(303);
  expect((await member.get(path)).status).toBe(200);
});
