import { DomUtils, parseDocument } from "htmlparser2";
import { ADMIN_TOKEN, type Oski, until, visibleText } from "../../support/index.ts";
import { callThenReport, readThenWrite } from "../conversation.ts";

/** The forms of a page, each with the fields that a browser would send untouched. */
export function formsIn(html: string) {
  const all = (name, within) => DomUtils.getElementsByTagName(name, within);
  return all("form", parseDocument(html)).map((form) => ({
    action: form.attribs.action,
    buttons: all("button", form).map(
      (button) => button.attribs["aria-label"] ?? DomUtils.textContent(button),
    ),
    fields: all((name) => ["input", "textarea", "select"].includes(name), form)
      .filter(({ attribs }) => attribs.type !== "checkbox" && attribs.type !== "file")
      .map((field) => {
        const options = all("option", field);
        const chosen = options.find(({ attribs }) => "selected" in attribs) ?? options[0] ?? field;
        return [field.attribs.name, chosen.attribs.value ?? DomUtils.textContent(chosen).replace(/^\n/, "")];
      }),
  }));
}

/** What a page says about the form that was just sent. */
export function noticeIn(html: string) {
  const isNotice = ({ attribs }) => attribs.role === "status" || attribs.role === "alert";
  const notice = DomUtils.findOne(isNotice, parseDocument(html).children);
  return notice ? DomUtils.textContent(notice) : undefined;
}

/** A browser's requests without the browser: cookies, and forms from Oski's own origin. */
export function visit(oski: Oski, cookie = "") {
  const jar = new Map(cookie ? cookie.split("; ").map((pair) => [pair.split("=")[0], pair]) : []);
  const cookies = () => [...jar.values()].join("; ");

  async function send(method: string, path: string, body?: URLSearchParams | FormData, headers = {}) {
    const response = await fetch(new URL(path, oski.url), {
      method,
      body,
      redirect: "manual",
      headers: { cookie: cookies(), ...headers },
    });
    for (const line of response.headers.getSetCookie()) {
      const [pair] = line.split(";");
      if (pair.endsWith("=")) jar.delete(pair.slice(0, -1));
      else jar.set(pair.split("=")[0], pair);
    }
    const { status, headers: answered } = response;
    return {
      path,
      status,
      headers: answered,
      location: answered.get("location"),
      text: await response.text(),
    };
  }

  /** What a newly drawn form would carry for whoever is signed in. */
  function identity() {
    const claims = jar.get("oski_session")?.split(".")[1];
    if (!claims) return {};
    const { team, person = "key:operator" } = JSON.parse(Buffer.from(claims, "base64url").toString());
    return { team, person, once: crypto.randomUUID() };
  }

  function postWithFile(path, fields, file?: File) {
    const body = file ? new FormData() : new URLSearchParams();
    for (const [name, value] of fields) body.append(name, value);
    if (file) body.append("file", file);
    return send("POST", path, body, { origin: oski.url });
  }

  const follow = (answer) => (answer.location ? send("GET", answer.location) : answer);

  /** Fills in the form that has this button. A list gives the values of fields that share a name. */
  function fill(page, button: string, typed = {}, file?: File) {
    const form = formsIn(page.text).find(({ buttons }) => buttons.some((label) => label.startsWith(button)));
    if (!form) throw new Error(`No button “${button}” in: ${page.text.replace(/<style.*<\/style>/s, "")}`);
    const fields = [
      ...form.fields.filter(([name]) => !(name in typed)),
      ...Object.entries(typed).flatMap(([name, values]) => [values].flat().map((value) => [name, value])),
    ];
    return () => postWithFile(form.action ?? page.path, fields, file);
  }

  return {
    get cookie() {
      return cookies();
    },
    get: (path: string) => send("GET", path),
    head: (path: string) => send("HEAD", path),
    post: (path: string, fields = {}, headers: object = { origin: oski.url }) =>
      send("POST", path, new URLSearchParams({ ...identity(), ...fields }), headers),
    upload: (file: File, folder = "") =>
      postWithFile("/files", Object.entries({ intent: "upload", ...identity(), folder }), file),
    fill,
    follow,
    /** Sends a page's own form, and gives the page that comes next. */
    press: async (...form: Parameters<typeof fill>) => follow(await fill(...form)()),
  };
}

export const linkIn = (message) => /http:[^\s")|>]+\/login\?token=[\w.-]+/.exec(visibleText(message))[0];

export async function loginLink(oski: Oski, user: string) {
  const { slack } = oski;
  await slack.command("login", { user });
  return linkIn(slack.ephemerals.at(-1));
}

export const tokenOf = (link: string) => new URL(link).searchParams.get("token");

/** Signs in a Slack user, or the operator. */
export async function signIn(oski: Oski, user?: string) {
  const visitor = visit(oski);
  const fields = user ? { token: tokenOf(await loginLink(oski, user)) } : { adminToken: ADMIN_TOKEN };
  const { status, text } = await visitor.post("/login", fields);
  if (status !== 303) throw new Error(`Signing in gave ${status}: ${text}`);
  return visitor;
}

/** Has Oski propose one tool call, and waits for its card. */
export async function propose(
  oski: Oski,
  tool: string,
  input: object,
  { text = "please do it", ...where } = {},
) {
  oski.model.script = tool === "write_file" ? readThenWrite(input) : callThenReport(tool, input);
  const asked = await oski.slack.mention(text, where);
  const card = await until(() =>
    oski.slack.repliesTo(asked).find((reply) => /a_\w{10}/.test(visibleText(reply))),
  );
  const [id] = /a_\w{10}/.exec(visibleText(card));
  return { id, path: `/approvals/${id}`, asked, card };
}

export async function submit(oski: Oski, fields = {}) {
  const { body } = await oski.api("POST", "/actions", {
    agentId: "deployer",
    category: "deploy",
    action: "Deploy the site",
    ...fields,
  });
  return { id: body.actionId, path: `/approvals/${body.actionId}` };
}

export const actionOf = async (oski: Oski, id: string) => (await oski.api("GET", `/actions/${id}`)).body;

export const untilState = (oski: Oski, id: string, state: string) =>
  until(async () => (await actionOf(oski, id)).state === state, { what: `${id} to be ${state}` });

export function toolSource(name: string, description: string) {
  return `export default {
  name: ${JSON.stringify(name)},
  description: ${JSON.stringify(description)},
  scope: "read",
  inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
  run({ text }) {
    return text.split(" ").length;
  },
};
`;
}

export async function approve(oski: Oski, id: string) {
  await oski.api("POST", `/actions/${id}/decision`, { decision: "approve" });
}
