import { getTableColumns, getTableName, is } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import { SQLiteTable } from "drizzle-orm/sqlite-core";
import { Refusal } from "../../../core/refusal.ts";
import * as actions from "../../../gate/tables.ts";
import * as ledger from "../../../model/tables.ts";
import type { TeamContext } from "../../../runtime/context.ts";
import * as tasks from "../../../runtime/tables/tasks.ts";
import * as shared from "../../../runtime/tables/team.ts";
import * as slack from "../../../slack/api/tables.ts";
import * as files from "../../../workspace/history/tables.ts";
import { type Column, columnsOf, listTables, type Query, type Row } from "../list-tables.ts";
import { parseJsonText } from "./records.ts";

export type Tables = Map<string, DeclaredColumn[]>;

/** With what SQL does not say of a column: that it holds JSON, or one of some words. */
type DeclaredColumn = Column & { isJson?: boolean; words?: string[] };

function declaredColumns(team: TeamContext): Map<string, Pick<DeclaredColumn, "isJson" | "words">> {
  const own = [actions, files, ledger, shared, slack, tasks];
  return new Map(
    [...own, ...team.features.map(({ tables }) => tables ?? {})]
      .flatMap((schema) => Object.values(schema))
      .filter((table) => is(table, SQLiteTable))
      .flatMap((table) =>
        Object.entries(getTableColumns(table)).map(([name, { dataType, enumValues }]) => [
          `${getTableName(table)}.${toSnakeCase(name)}`,
          { isJson: dataType === "json", words: enumValues },
        ]),
      ),
  );
}

export async function readTables(team: TeamContext, query: Query): Promise<Tables> {
  const tables: Tables = new Map();
  const declared = declaredColumns(team);
  for (const name of await listTables(query)) {
    const columns = await columnsOf(query, name);
    tables.set(
      name,
      columns.map((column) => ({ ...column, ...declared.get(`${name}.${column.name}`) })),
    );
  }
  return tables;
}

function fits(value: unknown, { type }: Column): boolean {
  if (value === null) return true;
  if (/int/i.test(type)) return Number.isSafeInteger(value);
  return /real/i.test(type) ? Number.isFinite(value) : typeof value === "string";
}

/** SQLite would store any value in any column. Only names that pass here may go into a statement. */
export function checkRow(table: string, columns: DeclaredColumn[], row: Row): void {
  for (const [name, value] of Object.entries(row)) {
    const where = `${table}.${name}`;
    const column = columns.find((each) => each.name === name);
    if (!column) throw new Refusal("invalid_input", `this Oski has no column ${where}`);
    const { isJson, words } = column;
    if (!fits(value, column) || (value !== null && words?.length && !words.includes(String(value))))
      throw new Refusal("invalid_input", `${where} cannot hold that value`);
    if (isJson) parseJsonText(value, where);
  }
}
