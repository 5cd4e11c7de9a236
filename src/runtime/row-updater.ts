import { eq, type Placeholder, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable, SQLiteUpdateSetSource } from "drizzle-orm/sqlite-core";
import { perTeam, type TeamContext } from "./context.ts";

interface Statement {
  run(values: Record<string, unknown>): unknown;
}

/** Updates one row by its key. Building a statement costs more than running it, so each set of columns is built once. */
export function rowUpdater<Table extends SQLiteTable>(
  table: Table,
  key: SQLiteColumn,
): (team: TeamContext, rowKey: string | number, change: Partial<Table["$inferSelect"]>) => void {
  const statementsOf = perTeam(() => new Map<string, Statement>());
  return (team, rowKey, change) => {
    const given = Object.entries(change).filter(([, value]) => value !== undefined);
    // A null is part of the statement: bound to a JSON column, it would be stored as the text "null".
    const shape = given.map(([name, value]) => (value === null ? `${name}=null` : name)).join();
    let statement = statementsOf(team).get(shape);
    if (!statement) {
      const set = Object.fromEntries(
        given.map(([name, value]) => [name, value === null ? null : sql.placeholder(name)]),
      );
      statement = team.db
        .update(table)
        .set(set as SQLiteUpdateSetSource<Table>)
        .where(eq(key, sql.placeholder("rowKey")))
        .prepare();
      statementsOf(team).set(shape, statement);
    }
    statement.run({ ...change, rowKey });
  };
}

/** The values of a prepared insert, each taken from the parameter of the same name. */
export function placeholders<Name extends string>(...names: Name[]): Record<Name, Placeholder> {
  return Object.fromEntries(names.map((name) => [name, sql.placeholder(name)])) as Record<
    string,
    Placeholder
  >;
}
