/**
 * Runs in the sandbox before the tool. Only JSON text crosses to the host, which takes it with `next` and
 * replies with `answer`. A tool can tamper with all of this, so the host trusts none of it.
 */
export const PRELUDE = String.raw`
globalThis.console = { log() {}, info() {}, warn() {}, error() {}, debug() {} };
globalThis.__host = (() => {
  const waiting = [];
  let result, failure;
  const ask = (request) =>
    new Promise((resolve, reject) => waiting.push({ text: JSON.stringify(request), resolve, reject }));
  const files = {
    read: (path, options = {}) => ask({ kind: "read", path, options }),
    list: (options = {}) => ask({ kind: "list", options }),
    search: (options) => ask({ kind: "search", options }),
  };
  async function fetch(url, init = {}) {
    const { status, headers, body } = await ask({ kind: "fetch", url, init });
    return {
      status,
      ok: status >= 200 && status < 300,
      headers: { get: (name) => headers[name.toLowerCase()] ?? null },
      text: async () => body,
      json: async () => JSON.parse(body),
    };
  }
  async function perform(load, job) {
    const exports = {};
    await load(exports);
    const tool = exports.default;
    if (typeof tool?.run !== "function") throw new Error("The default export must be an object with a run function.");
    const output = job ? await tool.run(job.input, { files, fetch, now: new Date(job.now), timezone: job.timezone }) : tool;
    result = JSON.stringify({ kind: "done", output: output ?? null });
  }
  function fail(error) {
    const text = error instanceof Error || typeof error !== "object" ? String(error) : JSON.stringify(error);
    const line = /tool\.ts:(\d+)/.exec(error?.stack)?.[1];
    failure = JSON.stringify({ kind: "threw", text: text.slice(0, 2000), line });
  }
  return {
    start: (load, job) => void perform(load, JSON.parse(job)).catch(fail).catch(() => fail("An unreadable error")),
    next: () => failure ?? waiting[0]?.text ?? result ?? '{"kind":"stuck"}',
    answer(text) {
      const { value, error } = JSON.parse(text);
      const { resolve, reject } = waiting.shift();
      if (error === undefined) resolve(value);
      else reject(new Error(error));
    },
  };
})();`.replaceAll("\n", " "); // One line, so that any later line in a stack trace is the tool's.
