import { getTableColumns, getTableName, is } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import { SQLiteTable } from "drizzle-orm/sqlite-core";
import { Refusal } from "../../../core/refusal.ts";
import * as actions from "../../../gate/tables.ts";
import * as ledger from "../../../model/tables.ts";
import * as jobs from "../../../runtime/tables/jobs.ts";
import * as removed from "../../../runtime/tables/removed.ts";
import * as tasks from "../../../runtime/tables/tasks.ts";
import * as team from "../../../runtime/tables/team.ts";
import * as slack from "../../../slack/api/tables.ts";
import * as files from "../../../workspace/history/tables.ts";
import * as extensions from "../../generated-tools/tables.ts";
import { type Column, columnsOf, listTables, type Query, type Row } from "../list-tables.ts";
import { parseJsonText } from "./records.ts";

export type Tables = Map<string, Column[]>;

/** What SQL does not say of a column, by `table.column`: that it holds JSON, or one of some words. */
function declaredColumns(): Map<string, { isJson: boolean; words?: string[] }> {
  const tables = [actions, extensions, files, jobs, ledger, removed, slack, tasks, team].flatMap((schema) =>
    Object.values(schema),
  );
  return new Map(
    tables
      .filter((table) => is(table, SQLiteTable))
      .flatMap((table) =>
        Object.entries(getTableColumns(table)).map(([name, { dataType, enumValues }]) => [
          `${getTableName(table)}.${toSnakeCase(name)}`,
          { isJson: dataType === "json", words: enumValues },
        ]),
      ),
  );
}

const DECLARED = declaredColumns();

export async function readTables(query: Query): Promise<Tables> {
  const tables: Tables = new Map();
  for (const name of await listTables(query)) tables.set(name, await columnsOf(query, name));
  return tables;
}

function fits(value: unknown, { type }: Column): boolean {
  if (value === null) return true;
  if (/int/i.test(type)) return Number.isSafeInteger(value);
  return /real/i.test(type) ? Number.isFinite(value) : typeof value === "string";
}

/** SQLite would store any value in any column. Only names that pass here may go into a statement. */
export function checkRow(table: string, columns: Column[], row: Row): void {
  for (const [name, value] of Object.entries(row)) {
    const where = `${table}.${name}`;
    const column = columns.find((each) => each.name === name);
    if (!column) throw new Refusal("invalid_input", `this Oski has no column ${where}`);
    const { isJson, words } = DECLARED.get(where) ?? {};
    if (!fits(value, column) || (value !== null && words?.length && !words.includes(String(value))))
      throw new Refusal("invalid_input", `${where} cannot hold that value`);
    if (isJson) parseJsonText(value, where);
  }
}
