import { z } from "zod";
import { Refusal } from "../../../core/refusal.ts";
import { validate } from "../../../core/validate.ts";
import { NOT_AN_EXPORT } from "../export-lines.ts";
import { DATA_VERSION, upgradeRow } from "./upgrades.ts";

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
  return record.type === "row" ? upgradeRow(record, version) : record;
}
