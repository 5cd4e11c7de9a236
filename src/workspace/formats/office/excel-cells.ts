import { type Overlay, positionOf } from "./excel-overlay.ts";
import { type Cell, richTextHandlers, show, type Values } from "./excel-values.ts";
import { link, withLook } from "./marks.ts";
import { MAX_COLUMNS, Table } from "./table.ts";
import type { Writer } from "./writer.ts";
import { type Handlers, integer, isTrue, skip, withText } from "./xml.ts";

/** Writes a sheet's rows, with the merges, links and comments that lie over them. */
export function cellHandlers(writer: Writer, values: Values, overlay: Overlay): Handlers {
  const table = new Table(writer);
  const hiddenColumns = new Uint8Array(MAX_COLUMNS);
  /** Last first. A comment can be in a row that the sheet does not store. */
  const overlaidRows = [...overlay.rows.keys()].sort((one, other) => other - one);
  let cell: Cell = { type: "n", style: 0, value: "", formula: "" };
  let nextColumn = 0;

  const put = (column: number, text: string, formula = ""): void => {
    const cells = overlay.rows.get(table.row);
    const { columns, rows, address, notes = "" } = cells?.get(column) ?? {};
    cells?.delete(column);
    const linked = link(text, address ?? /^HYPERLINK\("([^"]+)"\s*[,)]/i.exec(formula)?.[1]);
    table.put(
      column,
      (hiddenColumns[column] ? withLook(linked, { isHidden: true }) : linked) + notes,
      columns,
      rows,
    );
  };
  const endRow = (isHidden = false): void => {
    for (const column of overlay.rows.get(table.row)?.keys() ?? []) put(column, "");
    table.endRow(isHidden);
  };
  const goToRow = (row: number): void => {
    for (let next = overlaidRows.at(-1); next !== undefined && next < row; next = overlaidRows.at(-1)) {
      overlaidRows.pop();
      if (next < table.row) continue;
      table.row = next;
      endRow();
    }
    table.row = row;
  };

  return {
    ...richTextHandlers(writer),
    extLst: skip,
    col({ attributes: { min, max, hidden } }) {
      if (isTrue(hidden)) hiddenColumns.fill(1, integer(min, 1) - 1, integer(max, 1));
    },
    sheetData(element) {
      element.onClose = () => goToRow(Number.MAX_SAFE_INTEGER);
    },
    row(element) {
      const { r, hidden } = element.attributes;
      goToRow(r ? integer(r, 1) - 1 : table.row);
      nextColumn = 0;
      element.onClose = () => endRow(isTrue(hidden));
    },
    c(element) {
      const { r, t = "n", s = "0" } = element.attributes;
      const column = r ? positionOf(r).column : nextColumn;
      nextColumn = column + 1;
      cell = { type: t, style: Number(s), value: "", formula: "" };
      element.onClose = () => put(column, show(cell, values), cell.formula);
    },
    v(element) {
      element.onText = (text) => {
        cell.value += text;
      };
    },
    f: (element) => withText(element, (formula) => Object.assign(cell, { formula })),
    is: (element) => writer.capture(element, (value) => Object.assign(cell, { value })),
  };
}
