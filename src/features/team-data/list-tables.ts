import type { TeamContext } from "../../runtime/context.ts";

export type Row = Record<string, unknown>;
export type Query = (statement: string, ...values: (string | number)[]) => Promise<Row[]>;

/** Tables are found, not listed, so that export and erase cannot miss a new one. Left out: the platform's own. */
export const LIST_TABLES = `SELECT name, sql FROM sqlite_master WHERE type = 'table'
  AND name NOT GLOB '_[_]*' AND name NOT GLOB '_cf_*' AND name NOT GLOB 'sqlite_*' ORDER BY name`;

export interface Column {
  name: string;
  type: string;
  /** Its place in the primary key, from 1, or else 0. */
  pk: number;
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function queryObject({ storage }: TeamContext): Query {
  return async (statement, ...values) => storage.sql.exec(statement, ...values).toArray();
}

export function queryD1({ env }: TeamContext): Query {
  return async (statement, ...values) => {
    const bound = env.DB.prepare(statement).bind(...values);
    return (await bound.all()).results;
  };
}

/** A virtual table keeps its data in tables that are named after it. */
export function sortTables(rows: Row[]): { plain: string[]; virtual: { name: string; sql: string }[] } {
  const tables = rows.map(({ name, sql }) => ({ name: String(name), sql: String(sql) }));
  const virtual = tables.filter(({ sql }) => /^CREATE VIRTUAL/i.test(sql));
  const plain = tables
    .map(({ name }) => name)
    .filter((name) => !virtual.some((owner) => `${name}_`.startsWith(`${owner.name}_`)));
  return { plain, virtual };
}

export async function listTables(query: Query): Promise<string[]> {
  return sortTables(await query(LIST_TABLES)).plain;
}

export async function columnsOf(query: Query, table: string): Promise<Column[]> {
  const rows = await query(`PRAGMA table_info(${quoteName(table)})`);
  return rows.map(({ name, type, pk }) => ({ name: String(name), type: String(type), pk: Number(pk) }));
}

/** In D1, a row belongs to the team that its `team` column names. */
export function hasTeamColumn(columns: Column[]): boolean {
  return columns.some(({ name }) => name === "team");
}

/** What no export holds, and no import takes. */
export function isSecretColumn(table: string, { name }: Column): boolean {
  return /sealed|secret|password|(key|url|token)_hash/.test(name) || (/keys$/.test(table) && name === "hash");
}
