import { Refusal } from "../core/refusal.ts";
import {
  CUT_OFF,
  inGroups,
  isEndLine,
  NOT_AN_EXPORT,
  readLines,
} from "../features/team-data/export-lines.ts";
import { OskiError } from "./errors.ts";
import type { Transport } from "./transport.ts";
import type { ImportResult } from "./types.ts";

const PIECE = { lines: 2000, characters: 4 * 2 ** 20 };

/** An export's content, or a function that opens it. It is read twice, and never held whole. */
export type ExportSource = string | Uint8Array | (() => AsyncIterable<Uint8Array>);

export interface ImportOptions {
  /** With the admin token: another team than home. */
  team?: string;
}

function linesOf(source: ExportSource): AsyncGenerator<string> {
  return readLines(typeof source === "function" ? source() : [Buffer.from(source)]);
}

/** A file that is cut off must not leave a team half imported. */
async function requireWhole(source: ExportSource): Promise<void> {
  let last: string | undefined;
  try {
    for await (const line of linesOf(source)) {
      if (last === undefined && !/^\{.*"type":\s*"start"/.test(line)) break;
      last = line || last;
    }
  } catch (cause) {
    throw cause instanceof Refusal ? new OskiError(cause.code, cause.message, { cause }) : cause;
  }
  if (last === undefined) throw new OskiError("invalid_input", NOT_AN_EXPORT);
  if (!isEndLine(last)) throw new OskiError("invalid_input", `${CUT_OFF} Nothing was sent.`);
}

export async function sendImport(
  http: Transport,
  source: ExportSource,
  { team }: ImportOptions,
): Promise<ImportResult> {
  await requireWhole(source);
  const run = crypto.randomUUID();
  const lines = linesOf(source);
  const startLine = (await lines.next()).value;
  let [from, nextLine] = [2, 2];
  for await (const piece of inGroups(lines, PIECE)) {
    if (from + piece.lines.length > nextLine) {
      const raw = `${[startLine, ...piece.lines].join("\n")}\n`;
      const reply = await http.call("POST /import", { team, from, run, raw }, { isRepeatable: true });
      if (reply.done) return reply;
      nextLine = reply.nextLine;
    }
    from += piece.lines.length;
  }
  throw new OskiError("invalid_input", "The export changed while it was imported. Import it again.");
}
