import { upgradeConversationRow } from "../../../agent/upgrade-conversations.ts";
import { MASK } from "../../../core/secrets.ts";

interface ExportedRow {
  table: string;
  /** By SQL column name. A JSON column holds its text. */
  row: Record<string, unknown>;
  masked?: boolean;
}

/** Brings a row from one version to the next. Nothing drops the row. */
type Upgrade = <Row extends ExportedRow>(record: Row) => Row | undefined;

/**
 * The counterpart, for exports, of the migrations that change stored data. Add one at the end when a table
 * or column is renamed or dropped, or the JSON in a column changes. A new table, or a new column that has a
 * default or may be null, needs none. Entry N reads version N, and is never edited once released.
 */
const UPGRADES: Upgrade[] = [
  // Release 0.1.0 masked whatever looked like a credential, and did not say in which rows.
  (record) => ({ ...record, masked: JSON.stringify(record.row).includes(MASK) }),
  (record) => ({ ...record, row: upgradeConversationRow(record.table, record.row) }),
];

/** What an export's `start` line says as its `version`. */
export const DATA_VERSION = UPGRADES.length;

export function upgradeRow<Row extends ExportedRow>(record: Row, version: number): Row | undefined {
  return UPGRADES.slice(version).reduce<Row | undefined>((row, upgrade) => row && upgrade(row), record);
}
