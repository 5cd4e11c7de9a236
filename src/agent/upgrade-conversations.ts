import { toReply } from "../model/anthropic-format.ts";
import type { TeamContext } from "../runtime/context.ts";

type Row = Record<string, unknown>;

const PROGRESS_KEY = "conversations-upgraded";
const ROWS_A_SLICE = 2000;

/** Release 0.1.0 stored replies and tool definitions as Anthropic writes them. `old` is SQL that finds those. */
const TABLES = [
  {
    table: "prompts",
    column: "prompt",
    old: "instr(prompt, 'input_schema')",
    upgrade(json: string): object {
      const { system, tools } = JSON.parse(json);
      const rename = ({ input_schema, ...tool }: Row): Row => ({ inputSchema: input_schema, ...tool });
      return { system, tools: tools.map(rename) };
    },
  },
  {
    table: "steps",
    column: "step",
    old: `step GLOB '{"kind":"reply"*'`,
    upgrade(json: string): object {
      const { content, stopReason, ...step } = JSON.parse(json);
      return content ? { ...step, ...toReply(content, stopReason) } : step;
    },
  },
];

/** Any other row stays as it is, and so does a damaged one, which must not keep a team from starting. */
export function upgradeConversationRow(table: string, row: Row): Row {
  const found = TABLES.find((each) => each.table === table);
  try {
    return found ? { ...row, [found.column]: JSON.stringify(found.upgrade(String(row[found.column]))) } : row;
  } catch {
    return row;
  }
}

/** Runs as the object starts. Each slice is committed with its place, so a start that is cut off loses nothing. */
export async function upgradeConversations({ storage }: TeamContext): Promise<void> {
  let [done, after] = storage.kv.get<[number, number]>(PROGRESS_KEY) ?? [0, 0];
  for (const { table, column, old } of TABLES.slice(done)) {
    const select = `SELECT rowid AS id, ${column} FROM ${table} WHERE rowid > ? AND ${old} ORDER BY rowid LIMIT ?`;
    for (let before = -1; after > before; await storage.sync()) {
      before = after;
      for (const row of storage.sql.exec(select, after, ROWS_A_SLICE)) {
        const json = upgradeConversationRow(table, row)[column];
        storage.sql.exec(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`, json, row.id);
        after = Number(row.id);
      }
      storage.kv.put(PROGRESS_KEY, after > before ? [done, after] : [done + 1, 0]);
    }
    [done, after] = [done + 1, 0];
  }
}
