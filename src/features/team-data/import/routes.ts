import type { Context } from "hono";
import { Refusal } from "../../../core/refusal.ts";
import { validate } from "../../../core/validate.ts";
import { type App, ask, type Caller } from "../../../http/context.ts";
import { CUT_OFF, inGroups, isEndLine, readLines } from "../export-lines.ts";
import { type ImportReply, importQuery } from "../schemas.ts";

/** What the team's object holds at once, and stores in one call. */
const GROUP = { lines: 500, characters: 2 ** 20 };
/** Keeps one request under the platform's limit on subrequests. */
const CALLS_A_REQUEST = 900;

/** Passes a whole export, or with `from` a piece of one, to the team as it arrives. */
export async function passImport(c: Context<App>, caller: Caller): Promise<ImportReply> {
  const query = validate(importQuery, { from: c.req.query("from"), run: c.req.query("run") });
  const lines = readLines(c.req.raw.body ?? []);
  const startLine = (await lines.next()).value ?? "";
  // Before the rest is read, so that a wrong key, file or team gets a quick answer.
  await ask(c, "checkImport", { startLine }, caller);
  let from = query.from ?? 2;
  let calls = 0;
  let reply: ImportReply = { done: false, nextLine: from };
  for await (const group of inGroups(lines, GROUP)) {
    if (group.isLast && query.from === undefined && !isEndLine(group.lines.findLast(Boolean) ?? "")) {
      const left =
        calls === 0
          ? "Nothing was imported."
          : "The team stays closed until you send all of it, or erase the team.";
      throw new Refusal("invalid_input", `${CUT_OFF} ${left}`);
    }
    if (++calls > CALLS_A_REQUEST)
      throw new Refusal("too_large", "This export is too large for one request. Go on with `oski import`.");
    reply = await ask(c, "importLines", { startLine, from, lines: group.lines, run: query.run }, caller);
    from += group.lines.length;
  }
  return reply;
}
