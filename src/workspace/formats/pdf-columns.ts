export interface Cell {
  text: string;
  left: number;
  right: number;
  /** The font's height. Gaps are measured in it. */
  size: number;
  /** Known to begin a cell, however near the text before it. */
  startsCell?: boolean;
}

interface Line {
  y: number;
  cells: Cell[];
}

interface Column {
  left: number;
  right: number;
  cells: Map<Line, string>;
}

const WORD_GAP = 0.12;
const CELL_GAP = 0.9;
const ROW_GAP = 3.5;
const MAX_COLUMNS = 60;
const RIGHT_TO_LEFT = /[\p{Script=Hebrew}\p{Script=Arabic}]/u;
/** A bullet or a number in front of its paragraph is not a column. */
const LIST_MARK = /^([•◦▪‣·\p{Co}]|\(?(\d{1,2}|[a-z])[.)]|\[[x ]\])$/u;

function cellsOf(spans: Cell[]): Cell[] {
  const isInReadingOrder = spans.some(({ text }) => RIGHT_TO_LEFT.test(text));
  const cells: Cell[] = [];
  for (const span of isInReadingOrder ? spans : spans.toSorted((a, b) => a.left - b.left)) {
    const last = cells.at(-1);
    const gap = last ? Math.max(span.left - last.right, last.left - span.right) / last.size : 0;
    const isMarked = last && last.text.length < 8 && LIST_MARK.test(last.text.trim());
    if (!last || gap > (isMarked ? 2 * CELL_GAP : span.startsCell ? WORD_GAP : CELL_GAP))
      cells.push({ ...span });
    else {
      // Text that lies over other text, as a value does over its blank, is a word of its own.
      last.text += gap > WORD_GAP || gap < -1 ? ` ${span.text}` : span.text;
      last.left = Math.min(last.left, span.left);
      last.right = Math.max(last.right, span.right);
      last.size = Math.max(last.size, span.size);
    }
  }
  return cells.map((cell) => ({ ...cell, text: cell.text.replace(/\s+/g, " ").trim() }));
}

function overlap(a: Omit<Column, "cells">, b: Omit<Column, "cells">): boolean {
  return a.left < b.right && b.left < a.right;
}

/** The fullest rows set the columns, so that a cell which spans several does not merge them. */
function columnsOf(table: Line[]): Column[] | null {
  const columns: Column[] = [];
  for (const line of table.toSorted((a, b) => b.cells.length - a.cells.length)) {
    for (const cell of line.cells) {
      const column = columns.find((one) => overlap(one, cell) && !one.cells.has(line));
      if (column) column.cells.set(line, cell.text);
      else if (columns.push({ ...cell, cells: new Map([[line, cell.text]]) }) > MAX_COLUMNS) return null;
      else columns.sort((a, b) => a.left - b.left);
    }
  }
  // Numbers set to the right may not reach under a heading set to the left. No row has a cell in both.
  const merged: Column[] = [];
  for (const column of columns) {
    const last = merged.at(-1);
    if (!last || [...column.cells.keys()].some((line) => last.cells.has(line))) merged.push(column);
    else for (const [line, text] of column.cells) last.cells.set(line, text);
  }
  return merged;
}

function continuesTable(table: Line[], line: Line): boolean {
  const [first, last, cell] = [table[0], table.at(-1), line.cells[0]];
  if (!first || !last || !cell || first.cells.length < 2) return false;
  if (Math.abs(line.y - last.y) > ROW_GAP * cell.size) return false;
  return line.cells.length > 1 || first.cells.filter((above) => overlap(above, cell)).length < 2;
}

/** Tabs go between cells, and an empty cell keeps its tab, so that each value stays under its heading. */
export function writeRows(rows: Line[]): string {
  const tables: Line[][] = [];
  for (const { y, cells } of rows) {
    const line = { y, cells: cellsOf(cells) };
    const table = tables.at(-1);
    if (table && continuesTable(table, line)) table.push(line);
    else tables.push([line]);
  }
  return tables
    .flatMap((table) => {
      const columns = columnsOf(table);
      return table.map((line) =>
        (columns?.map(({ cells }) => cells.get(line) ?? "") ?? line.cells.map(({ text }) => text))
          .join("\t")
          .trimEnd(),
      );
    })
    .join("\n");
}
