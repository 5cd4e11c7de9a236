import { type Look, placeName, withLook } from "./marks.ts";
import type { Styles } from "./opendocument-styles.ts";
import { MAX_COLUMNS, Table } from "./table.ts";
import type { Writer } from "./writer.ts";
import { type Attributes, type Handlers, integer } from "./xml.ts";

interface OpenTable {
  table: Table;
  column: number;
  /** Runs of like columns, each up to the column before `end`. */
  columns: { end: number; isHidden: boolean; style: string | undefined }[];
  /** The run that holds `column`. */
  run: number;
  look: Look;
}

const isInvisible = ({ visibility = "visible" }: Attributes): boolean => visibility !== "visible";

/** For a cell that a program has stored without the text that it shows. */
function storedValue(cell: Attributes): string {
  return (
    cell["string-value"] ??
    cell["date-value"] ??
    cell["time-value"] ??
    cell["boolean-value"]?.toUpperCase() ??
    cell.value ??
    ""
  );
}

/** Tables and sheets. A sheet is padded with a million repeated empty rows, which are counted and never made. */
export function tableHandlers(
  writer: Writer,
  styles: Styles,
): { handlers: Handlers; cellLook(): Look | undefined; masterPages: Set<string | undefined> } {
  const tables: OpenTable[] = [];
  const masterPages = new Set<string | undefined>();
  const columnAt = (open: OpenTable): OpenTable["columns"][number] | undefined => {
    while ((open.columns[open.run]?.end ?? Number.POSITIVE_INFINITY) <= open.column) open.run++;
    return open.columns[open.run];
  };
  const handlers: Handlers = {
    table(element) {
      const { name = "", "style-name": styleName } = element.attributes;
      if (element.parent?.name === "spreadsheet") {
        const { isHidden = false, masterPage } = styles.get("table", styleName);
        masterPages.add(masterPage);
        writer.place(placeName("sheet", name, isHidden));
      }
      tables.push({ table: new Table(writer, tables.length > 0), column: 0, columns: [], run: 0, look: {} });
      element.onClose = () => tables.pop();
    },
    "table-column"({ attributes }) {
      const columns = tables.at(-1)?.columns ?? [];
      const end = (columns.at(-1)?.end ?? 0) + integer(attributes["number-columns-repeated"], 1);
      if (columns.length < MAX_COLUMNS)
        columns.push({
          end,
          isHidden: isInvisible(attributes),
          style: attributes["default-cell-style-name"],
        });
    },
    "table-row"(element) {
      const open = tables.at(-1);
      if (!open) return;
      Object.assign(open, { column: 0, run: 0 });
      element.onClose = () =>
        open.table.endRow(
          isInvisible(element.attributes),
          integer(element.attributes["number-rows-repeated"], 1, 2 ** 24),
        );
    },
    "covered-table-cell"(element) {
      const open = tables.at(-1);
      if (open) open.column += integer(element.attributes["number-columns-repeated"], 1);
      writer.capture(element, () => {});
    },
    "table-cell"(element) {
      const open = tables.at(-1);
      if (!open) return;
      const { attributes } = element;
      open.look = styles.get("table-cell", attributes["style-name"] ?? columnAt(open)?.style).look;
      writer.captureWithAsides(element, (content, asides) => {
        const text = [content || storedValue(attributes), ...asides].join("\n").trim();
        const end = open.column + integer(attributes["number-columns-repeated"], 1);
        for (; text && open.column < end; open.column++) {
          const shown = withLook(text, { isHidden: columnAt(open)?.isHidden });
          open.table.put(
            open.column,
            shown,
            integer(attributes["number-columns-spanned"], 1),
            integer(attributes["number-rows-spanned"], 1),
          );
        }
        open.column = end;
      });
    },
  };
  return { handlers, cellLook: () => tables.at(-1)?.look, masterPages };
}
