import { z } from "zod";
import { upgradeConversationRow } from "../../../agent/upgrade-conversations.ts";
import { Refusal } from "../../../core/refusal.ts";
import { MASK } from "../../../core/secrets.ts";
import { validate } from "../../../core/validate.ts";
import { NOT_AN_EXPORT } from "../export-lines.ts";

const startSchema = z.object({
  type: z.literal("start"),
  format: z.number(),
  /** Release 0.1.0 wrote none. */
  version: z.int().min(0).default(0),
  team: z.string().max(100),
  at: z.iso.datetime(),
});

const rowSchema = z.object({
  type: z.literal("row"),
  store: z.enum(["object", "d1"]),
  table: z.string(),
  /** By SQL column name. A JSON column holds its text. */
  row: z.record(z.string(), z.unknown()),
  /** The export took a secret out of it, so it is not what was stored. */
  masked: z.boolean().optional(),
});

const fileSchema = z.object({
  type: z.literal("file"),
  path: z.string().max(1000),
  size: z.int().min(0),
  offset: z.int().min(0),
  base64: z.string(),
});

const recordSchema = z.discriminatedUnion("type", [
  rowSchema,
  fileSchema,
  z.object({ type: z.enum(["more", "end"]) }),
]);

export type Start = z.output<typeof startSchema>;
export type RowRecord = z.output<typeof rowSchema>;
export type FileRecord = z.output<typeof fileSchema>;
export type ExportRecord = z.output<typeof recordSchema>;

/**
 * The counterpart, for exports, of the migrations that change stored data. Add one at the end when a table
 * or column is renamed or dropped, or the JSON in a column changes. A new table, or a new column that has a
 * default or may be null, needs none. Entry N reads version N, and is never edited once released.
 * One that gives nothing drops the row.
 */
const UPGRADES: ((record: RowRecord) => RowRecord | undefined)[] = [
  // Release 0.1.0 masked whatever looked like a credential, and did not say in which rows.
  (record) => ({ ...record, masked: JSON.stringify(record.row).includes(MASK) }),
  (record) => ({ ...record, row: upgradeConversationRow(record.table, record.row) }),
];

/** What an export's `start` line says as its `version`. */
export const DATA_VERSION = UPGRADES.length;

export function parseJsonText(text: unknown, what: string): unknown {
  try {
    return JSON.parse(String(text));
  } catch (cause) {
    throw new Refusal("invalid_input", `${what} is not JSON`, { cause });
  }
}

export function parseStart(line: string): Start {
  let start: Start;
  try {
    start = startSchema.parse(JSON.parse(line));
  } catch (cause) {
    throw new Refusal("invalid_input", NOT_AN_EXPORT, { cause });
  }
  if (start.format === 1 && start.version <= DATA_VERSION) return start;
  throw new Refusal("invalid_input", "A newer Oski made this export. Upgrade this one first.");
}

/** A line in today's form. Nothing for one that holds nothing to import. */
export function parseRecord(line: string, { version }: Start): ExportRecord | undefined {
  if (line === "") return undefined;
  const record = validate(recordSchema, parseJsonText(line, "it"));
  if (record.type === "more") return undefined;
  if (record.type !== "row") return record;
  return UPGRADES.slice(version).reduce<RowRecord | undefined>((row, upgrade) => row && upgrade(row), record);
}
