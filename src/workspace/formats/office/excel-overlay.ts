import { richTextHandlers, unescaped } from "./excel-values.ts";
import { comment, mark, oneLine, saysSomething, tickBox } from "./marks.ts";
import { addressOf, partsOfType, type Relations } from "./office-file.ts";
import type { Writer } from "./writer.ts";
import { each, integer, skip, withText } from "./xml.ts";

const END_OF_CELLS = /<\/(\w+:)?sheetData>|<(\w+:)?sheetData ?\/>/;
/** `&P` is the page's number, `&"Arial,Bold"` a font, and `&&` an ampersand. */
const HEADER_CODES = /&(?:"[^"]{0,200}"|K[\w+-]{6}|\d+|.)/g;

export interface CellOverlay {
  columns?: number;
  rows?: number;
  address?: string;
  /** Comments and tick boxes. */
  notes?: string;
}

/** What a sheet stores after its cells or in other parts, and which must be known before they go by. */
export interface Overlay {
  rows: Map<number, Map<number, CellOverlay>>;
  headersAndFooters: Set<string>;
}

/** `B3` is column 1 of row 2. */
export function positionOf(reference = ""): { row: number; column: number } {
  let column = 0;
  let at = 0;
  for (; at < 3 && reference.charCodeAt(at) > 64; at++)
    column = column * 26 + (reference.charCodeAt(at) & 31);
  return { row: integer(reference.slice(at), 1) - 1, column: Math.max(column, 1) - 1 };
}

type Position = ReturnType<typeof positionOf>;
type AddNote = (position: Position, note: string) => void;

async function readComments(
  writer: Writer,
  relations: Relations,
  people: Map<string | undefined, string>,
  add: AddNote,
): Promise<void> {
  const { file } = writer;
  const threads = new Set<string | undefined>();
  const authors: string[] = [];
  await file.visit(partsOfType(relations, "threadedComment")[0], {
    text(element) {
      const { ref, personId } = element.parent?.attributes ?? {};
      threads.add(ref);
      withText(element, (text) => add(positionOf(ref), comment(people.get(personId), text)));
    },
  });
  await file.visit(partsOfType(relations, "comments")[0], {
    ...richTextHandlers(writer),
    author: (element) => withText(element, (name) => authors.push(file.keep(name))),
    comment(element) {
      const { ref, authorId } = element.attributes;
      // Each thread has a copy here, for older programs.
      if (threads.has(ref)) return skip(element);
      const author = authors[Number(authorId)];
      writer.capture(element, (text) =>
        add(positionOf(ref), comment(author, unescaped(text).replace(`${author}:`, ""))),
      );
    },
  });
}

async function readTickBoxes(writer: Writer, part: string, add: AddNote): Promise<void> {
  let box = { isBox: false, isTicked: false, row: 0, column: 0 };
  await writer.file.visit(part, {
    shape(element) {
      box = { isBox: false, isTicked: false, row: 0, column: 0 };
      writer.capture(
        element,
        (label) => box.isBox && add(box, `${tickBox(box.isTicked)} ${label.replace(/\s+/g, " ").trim()}`),
      );
    },
    textbox(element) {
      element.onText = (text) => writer.write(text);
    },
    ClientData({ attributes }) {
      box.isBox = /^(Checkbox|Radio)$/.test(attributes.ObjectType ?? "");
    },
    Checked: (element) =>
      withText(element, (state) => Object.assign(box, { isTicked: state.trim() === "1" })),
    Anchor: (element) =>
      withText(element, (corners) => {
        const [column, , top, , , , bottom] = corners.split(",", 8);
        // A box often begins a little above the row that it belongs to.
        Object.assign(box, {
          column: integer(column, 0),
          row: Math.floor((integer(top, 0) + integer(bottom, 0)) / 2),
        });
      }),
  });
}

export async function readOverlay(
  writer: Writer,
  part: string,
  relations: Relations,
  people: Map<string | undefined, string>,
): Promise<Overlay> {
  const { file } = writer;
  const overlay: Overlay = { rows: new Map(), headersAndFooters: new Set() };
  const cellAt = ({ row, column }: Position): CellOverlay => {
    const cells = overlay.rows.get(row) ?? new Map<number, CellOverlay>();
    const cell = cells.get(column) ?? {};
    overlay.rows.set(row, cells.set(column, cell));
    file.keep();
    return cell;
  };
  const addNote: AddNote = (position, note) => {
    const cell = cellAt(position);
    cell.notes = `${cell.notes ?? ""} ${file.keep(note)}`;
  };
  await file.visit(
    part,
    {
      mergeCell({ attributes: { ref = "" } }) {
        const [first = positionOf(), last = first] = ref.split(":", 2).map((corner) => positionOf(corner));
        Object.assign(cellAt(first), {
          columns: last.column - first.column + 1,
          rows: last.row - first.row + 1,
        });
      },
      hyperlink({ attributes: { ref, id, location } }) {
        const address = addressOf(relations, id);
        if (address)
          cellAt(positionOf(ref)).address = location ? `${address}#${file.keep(location)}` : address;
      },
      ...each("oddHeader evenHeader firstHeader oddFooter evenFooter firstFooter", (element) =>
        withText(element, (coded) => {
          const text = oneLine(
            unescaped(coded).replace(HEADER_CODES, (code) =>
              code === "&&" ? "&" : /&[LCR]/.test(code) ? "\t" : "",
            ),
          );
          if (saysSomething(text))
            overlay.headersAndFooters.add(file.keep(mark(element.name.slice(-6).toLowerCase(), text)));
        }),
      ),
    },
    END_OF_CELLS,
  );
  await readComments(writer, relations, people, addNote);
  for (const drawing of partsOfType(relations, "vmlDrawing")) await readTickBoxes(writer, drawing, addNote);
  return overlay;
}
