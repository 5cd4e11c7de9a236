import { MAX_COLUMNS, Table } from "./table.ts";
import type { Writer } from "./writer.ts";
import { type Handlers, integer } from "./xml.ts";

interface OpenTable {
  table: Table;
  column: number;
  isRowDeleted: boolean;
  cell: { columns: number; isContinued: boolean };
}

export function tableHandlers(writer: Writer): {
  handlers: Handlers;
  isInTable(): boolean;
  deleteRow(): void;
} {
  const tables: OpenTable[] = [];
  const change = (values: Partial<OpenTable>): unknown => Object.assign(tables.at(-1) ?? {}, values);
  const changeCell = (values: Partial<OpenTable["cell"]>): unknown =>
    Object.assign(tables.at(-1)?.cell ?? {}, values);
  const handlers: Handlers = {
    tbl(element) {
      const table = new Table(writer, tables.length > 0);
      tables.push({ table, column: 0, isRowDeleted: false, cell: { columns: 1, isContinued: false } });
      element.onClose = () => tables.pop();
    },
    tr(element) {
      change({ column: 0, isRowDeleted: false });
      element.onClose = () => tables.at(-1)?.table.endRow();
    },
    gridBefore: ({ attributes }) => change({ column: integer(attributes.val, 0, MAX_COLUMNS) }),
    gridSpan: ({ attributes }) => changeCell({ columns: integer(attributes.val, 1, MAX_COLUMNS) }),
    vMerge: ({ attributes }) => changeCell({ isContinued: attributes.val !== "restart" }),
    tc(element) {
      const open = tables.at(-1);
      if (!open) return;
      open.cell = { columns: 1, isContinued: false };
      writer.capture(element, (text) => {
        if (open.isRowDeleted) return;
        if (open.cell.isContinued && !text) open.table.mergeWithAbove(open.column);
        else open.table.put(open.column, text, open.cell.columns);
        open.column += open.cell.columns;
      });
    },
  };
  return { handlers, isInTable: () => tables.length > 0, deleteRow: () => change({ isRowDeleted: true }) };
}
