import { describe, expect, test } from "vitest";
import { ADMIN_TOKEN, shareOski, until } from "../../support/index.ts";
import { addTeam, allowing } from "../teams/install.ts";
import {
  actionOf,
  formsIn,
  loginLink,
  noticeIn,
  propose,
  signIn,
  submit,
  tokenOf,
  untilState,
  visit,
} from "./visitor.ts";

const oski = shareOski({
  settings: { ...allowing("TSECOND"), OSKI_WORKSPACE_ROOTS: "/" },
  files: { "notes.md": "old\n" },
});
const MINUTE_MS = 60_000;
const keyIn = ({ text }) => /oski_\w{32,}/.exec(text)?.[0];
const keysNamed = async (wanted) =>
  (await oski.api("GET", "/keys")).body.keys.filter(({ name }) => name === wanted);

/** Twice at once, and once more after. Gives the status of each. */
const repeat = async (send) =>
  [...(await Promise.all([send(), send()])), await send()].map(({ status }) => status);

describe("a form that is sent again", () => {
  test("makes one key, shows the same one, also after a restart, and stores no secret", async () => {
    const admin = await signIn(oski, "UADMIN");
    const create = admin.fill(await admin.get("/keys"), "Create key", { name: "once" });
    const [key, second] = (await Promise.all([create(), create()])).map(keyIn);
    await oski.reset();
    expect([second, keyIn(await create())]).toEqual([key, key]);
    expect((await oski.api("GET", "/status", undefined, key)).status).toBe(200);
    const stored = await oski.teamSql("SELECT * FROM form_results");
    expect(stored.length).toBeGreaterThan(0);
    expect(JSON.stringify(stored)).not.toContain(key);

    await oski.advanceClock(11 * MINUTE_MS);
    const late = await create();
    expect([keyIn(late), noticeIn(late.text)]).toEqual([undefined, expect.stringContaining("sent before")]);
    expect(await oski.teamSql("SELECT * FROM form_results")).toEqual([]);
    expect(await keysNamed("once")).toHaveLength(1);
  });

  test("is a new request if its entries differ, or if the first failed", async () => {
    const admin = await signIn(oski, "UADMIN");
    const page = await admin.get("/keys");
    await admin.press(page, "Create key", { name: "first" });
    const create = admin.fill(page, "Create key", { name: "second" });
    await oski.failStorage("d1");
    const failed = await create();
    await oski.healStorage();
    expect(failed.status).toBe(503);
    expect(keyIn(await admin.press(failed, "Send again"))).toBeDefined();
    expect([await keysNamed("first"), await keysNamed("second")].map(({ length }) => length)).toEqual([1, 1]);
  });

  test("saves, approves and undoes as one click", async () => {
    const { id, path } = await propose(oski, "write_file", { file_path: "new.md", content: "new\n" });
    const admin = await signIn(oski, "UADMIN");
    const typed = { text: ["new.md", "newer\r\n"] };
    expect(await repeat(admin.fill(await admin.get(`${path}?edit`), "Save", typed))).toEqual([303, 303, 303]);
    expect(await repeat(admin.fill(await admin.get(path), "Approve"))).toEqual([303, 303, 303]);
    await untilState(oski, id, "succeeded");
    expect(await repeat(admin.fill(await admin.get(path), "Undo"))).toEqual([303, 303, 303]);
    expect((await actionOf(oski, id)).version).toBe(2);
  });

  test("rejects as one click, and does not lift a pause that came after it", async () => {
    const admin = await signIn(oski, "UADMIN");
    expect(await repeat(admin.fill(await admin.get((await submit(oski)).path), "Reject"))).toEqual([
      303, 303, 303,
    ]);
    await oski.api("POST", "/pause");
    const resume = admin.fill(await admin.get("/trust"), "Resume");
    await resume();
    await oski.api("POST", "/pause");
    await resume();
    expect((await oski.api("GET", "/status")).body.paused).toBe(true);
    await oski.api("POST", "/resume");
  });

  test("signs in on a second tap of Continue, though the first answer was dropped", async () => {
    const link = await loginLink(oski, "UMEMBER");
    const [dropped, kept, other] = [visit(oski), visit(oski), visit(oski)];
    const page = await kept.get(link);
    await dropped.press(page, "Continue");
    expect((await kept.press(page, "Continue")).text).toContain("Signed in as");
    expect((await kept.press(await kept.get(link), "Continue")).text).toContain("Signed in as");
    expect((await other.press(await other.get(link), "Continue")).status).toBe(401);
  });
});

describe("a form belongs to one workspace and one person", () => {
  test("it is refused under another workspace's sign-in, and goes through under its own", async () => {
    const second = { url: oski.url, slack: await addTeam(oski, "TSECOND") };
    const admin = await signIn(second, "UADMIN");
    const settings = await admin.get("/settings");
    expect(settings.text).toContain("<title>Settings · TSECOND");

    await admin.post("/login", { token: tokenOf(await loginLink(oski, "UADMIN")) });
    expect((await admin.get("/rules")).text).toContain(`<bdi>${oski.slack.teamId}</bdi>`);
    const refused = await admin.press(settings, "Save", { timezone: "Asia/Tokyo" });
    expect(noticeIn(refused.text)).toContain("another workspace");
    expect((await admin.press(refused, "Send again")).status).toBe(401);
    expect((await oski.api("GET", "/settings")).body.timezone).toBe("UTC");

    await admin.post("/login", { token: tokenOf(await loginLink(second, "UADMIN")) });
    expect((await admin.press(refused, "Send again")).text).toContain('value="Asia/Tokyo"');
  });

  test("it is refused under another person's sign-in", async () => {
    const { id, path } = await submit(oski);
    const browser = await signIn(oski, "UMEMBER");
    const approve = browser.fill(await browser.get(path), "Approve");
    await browser.post("/login", { adminToken: ADMIN_TOKEN });
    expect(noticeIn((await approve()).text)).toContain("as someone else");
    expect((await actionOf(oski, id)).state).toBe("pending");
  });

  test("every form of every page says whose it is, and one that does not is refused", async () => {
    const admin = await signIn(oski, "UADMIN");
    for (const path of [
      "/",
      (await submit(oski)).path,
      "/trust",
      "/rules",
      "/files",
      "/keys",
      "/audit",
      "/settings",
    ]) {
      const posted = formsIn((await admin.get(path)).text)
        .map(({ fields }) => Object.fromEntries(fields))
        .filter(({ intent }) => intent);
      expect(posted.length, path).toBeGreaterThan(0);
      for (const fields of posted)
        expect(fields, path).toMatchObject({ team: "home", person: "UADMIN", once: expect.any(String) });
    }
    expect((await admin.post("/trust", { intent: "pause", once: "" })).status).toBe(400);
  });
});

describe("a notice", () => {
  test("never comes from the address", async () => {
    const admin = await signIn(oski, "UADMIN");
    for (const path of [
      "/audit?done=verify",
      `${(await submit(oski)).path}?done=approve`,
      "/settings?done=save",
    ])
      expect(noticeIn((await admin.get(path)).text), path).toBeUndefined();
  });

  test("is shown once, on the page of its form, and says what happened", async () => {
    const member = await signIn(oski, "UMEMBER");
    const teach = async () => member.fill(await member.get("/rules"), "Teach", { rule: "Be brief." })();
    const { location } = await teach();
    expect(noticeIn((await member.get("/tasks")).text)).toBeUndefined();
    expect(noticeIn((await member.get(location)).text)).toContain("You taught rule 1");
    expect(noticeIn((await member.get(location)).text)).toBeUndefined();
    expect(noticeIn((await member.follow(await teach())).text)).toContain("had that already");
  });
});

describe("signing out", () => {
  test("ends a copy of the cookie and that person's unused links, and nothing else", async () => {
    const { id, path } = await submit(oski);
    const [admin, phone] = [await signIn(oski, "UADMIN"), await signIn(oski, "UADMIN")];
    const [own, colleagues] = [await loginLink(oski, "UADMIN"), await loginLink(oski, "UADMIN2")];
    const copy = visit(oski, admin.cookie);
    const page = await copy.get(path);
    await admin.press(page, "Sign out");
    await oski.reset();

    expect((await copy.press(page, "Approve")).status).toBe(401);
    expect((await copy.get("/audit/export")).location).toContain("/login");
    expect((await actionOf(oski, id)).state).toBe("pending");
    const use = async (link) => (await visit(oski).post("/login", { token: tokenOf(link) })).status;
    expect([await use(own), await use(colleagues), await use(await loginLink(oski, "UADMIN"))]).toEqual([
      401, 303, 303,
    ]);
    expect((await phone.get(path)).status).toBe(200);
  });

  test("ends the operator's sign-in too", async () => {
    const operator = await signIn(oski);
    const copy = visit(oski, operator.cookie);
    await operator.post("/logout");
    expect((await copy.get("/keys")).status).toBe(303);
  });

  test("leaves nothing of an earlier sign-in in the same browser", async () => {
    const browser = await signIn(oski, "UADMIN");
    const copy = visit(oski, browser.cookie);
    await browser.post("/login", { token: tokenOf(await loginLink(oski, "UADMIN")) });
    await browser.post("/logout");
    expect((await copy.get("/keys")).status).toBe(303);
  });

  test("works while Slack is down, which also loses no typed text", async () => {
    const member = await signIn(oski, "UMEMBER2");
    const copy = visit(oski, member.cookie);
    const home = await member.get("/");
    await oski.advanceClock(2 * MINUTE_MS);
    oski.slack.fail("users.info", { status: 500 }, Infinity);
    try {
      expect((await member.press(home, "Ask", { text: "typed with care" })).text).toContain(
        "typed with care",
      );
      const failed = await member.get("/");
      expect(failed.status).toBe(503);
      await member.press(failed, "Sign out");
    } finally {
      oski.slack.heal();
    }
    expect((await copy.get("/")).status).toBe(303);
  });
});

test("after a sign-in has run out, Save, Ask and Upload say so, keep the text and go through later", async () => {
  const admin = await signIn(oski, "UADMIN");
  const { id, path } = await submit(oski);
  const file = new File(["menu\n".repeat(100_000)], "menu.txt");
  const sends = [
    admin.fill(await admin.get(`${path}?edit`), "Save", { text: "\r\nDeploy <café>" }),
    admin.fill(await admin.get("/"), "Ask", { text: "Where is the café?" }),
    admin.fill(await admin.get("/files"), "Upload", { folder: "café" }, file),
  ];
  await oski.advanceClock(13 * 60 * MINUTE_MS);
  const kept = await Promise.all(sends.map((send) => send()));
  for (const { status, text } of kept) {
    expect([status, noticeIn(text)]).toEqual([401, "Your sign-in has ended."]);
    expect(text).toMatch(/<textarea[^>]*>[^<]*café/);
    expect(text).toContain('href="/login?next=');
  }

  await admin.post("/login", { token: tokenOf(await loginLink(oski, "UADMIN")) });
  await admin.press(kept[0], "Send again");
  expect((await actionOf(oski, id)).input.action).toContain("Deploy <café>");
  expect((await admin.press(kept[1], "Send again")).text).toContain("Where is the café?");
  await admin.press(kept[2], "Send again", {}, file);
  await until(async () => (await oski.api("GET", "/files/caf%C3%A9/menu.txt")).status === 200);
});

test.each([
  ["/keys", "Create key", { name: "my key" }, "Name cannot be used: use a-z"],
  ["/keys", "Create key", { name: "k".repeat(65) }, "Name must have at most 64 characters."],
  ["/", "Ask", { text: "  " }, "Text cannot be empty."],
  ["/settings", "Save", { timezone: "Mars" }, "must be a time zone, such as Europe/Berlin."],
])("%s refuses %s with %j in plain words", async (path, button, typed, words) => {
  const operator = await signIn(oski);
  expect(noticeIn((await operator.press(await operator.get(path), button, typed)).text)).toContain(words);
});

test("a bad address gets a page in plain words", async () => {
  const operator = await signIn(oski);
  for (const path of ["/audit?until=soon", "/tasks?from=x"])
    expect(noticeIn((await operator.get(path)).text)).toMatch(
      /^(Until|From) (is not in the right form|must be [\w ,-]+)\.$/,
    );
  const missing = await fetch(`${oski.url}/setings`, { headers: { "sec-fetch-dest": "document" } });
  expect([missing.status, noticeIn(await missing.text())]).toEqual([
    404,
    "There is no page at this address.",
  ]);
});

test("an edit that does not fit its tool is refused in plain words", async () => {
  const { path } = await propose(oski, "slack_post_draft", { channel: "#general", text: "Hello" });
  const admin = await signIn(oski, "UADMIN");
  const refused = await admin.press(await admin.get(`${path}?edit`), "Save", { text: ["#general", ""] });
  expect(noticeIn(refused.text)).toBe("Text cannot be empty.");
});
