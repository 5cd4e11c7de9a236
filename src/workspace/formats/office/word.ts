import type { Passage } from "../content.ts";
import { comment, oneLine, saysSomething } from "./marks.ts";
import { formatNumber } from "./numbering.ts";
import { type OfficeFile, partsOfType } from "./office-file.ts";
import { readLists } from "./word-lists.ts";
import { readStyles } from "./word-styles.ts";
import { textHandlers, type WordDocument } from "./word-text.ts";
import { Writer } from "./writer.ts";
import { each, type Handlers, integer, isTrue } from "./xml.ts";

const NOTE_KINDS = ["footnote", "endnote", "comment"] as const;

type NoteKind = (typeof NOTE_KINDS)[number];
type NoteFormat = { format: string; start: number };
type Notes = Map<string | undefined, string>;

async function readNotes(document: WordDocument, kind: NoteKind, part: string | undefined): Promise<Notes> {
  const notes: Notes = new Map();
  if (!part) return notes;
  const { writer } = document;
  await writer.file.visit(part, {
    ...(await textHandlers(document, part)),
    ...each(kind, (element) => {
      const { id, author } = element.attributes;
      writer.capture(element, (text) => {
        if (text) notes.set(id, writer.file.keep(kind === "comment" ? comment(author, text) : oneLine(text)));
      });
    }),
  });
  return notes;
}

/** Whether notes count 1, 2, 3 or a, b, c, and from where. */
async function readNoteFormats(
  file: OfficeFile,
  part: string | undefined,
): Promise<Record<string, NoteFormat>> {
  const formats: Record<string, NoteFormat> = {
    footnote: { format: "1", start: 1 },
    endnote: { format: "i", start: 1 },
  };
  await file.visit(
    part,
    each("numFmt numStart", ({ name, attributes: { val = "1" }, parent }) => {
      const own = formats[parent?.name === "endnotePr" ? "endnote" : "footnote"] ?? {};
      Object.assign(own, name === "numFmt" ? { format: val } : { start: integer(val, 1) });
    }),
  );
  return formats;
}

/** Puts each note after the paragraph that refers to it, and takes it out of `notes`. */
function referenceHandlers(
  writer: Writer,
  kind: NoteKind,
  notes: Notes,
  numbers: NoteFormat | undefined,
): Handlers {
  let count = 0;
  return each(`${kind}Reference`, ({ attributes: { id, customMarkFollows } }) => {
    const text = notes.get(id) ?? "";
    notes.delete(id);
    if (!numbers) return writer.aside(text);
    const label = isTrue(customMarkFollows) ? "*" : formatNumber(numbers.start + count++, numbers.format);
    writer.write(`[^${label}]`);
    writer.aside(`[^${label}]: ${text}`);
  });
}

export async function* readWord(file: OfficeFile): AsyncGenerator<Passage> {
  const main = await file.mainPart();
  const relations = await file.relations(main);
  const writer = new Writer(file);
  const styles = await readStyles(file, partsOfType(relations, "styles")[0]);
  const countItem = await readLists(file, partsOfType(relations, "numbering")[0], styles);
  const document = { writer, styles, countItem };
  const handlers = await textHandlers(document, main);
  /** What follows the body, by its place. */
  const rest = new Map<string, Notes>();
  for (const kind of ["header", "footer"]) {
    const texts: Notes = new Map();
    for (const part of partsOfType(relations, kind)) {
      await file.visit(part, {
        ...(await textHandlers(document, part)),
        // Each section has its own, which are often the same.
        ...each("hdr ftr", (element) =>
          writer.capture(element, (text) => saysSomething(text) && texts.set(text, file.keep(text))),
        ),
      });
    }
    rest.set(kind, texts);
  }
  const formats = await readNoteFormats(file, partsOfType(relations, "settings")[0]);
  for (const kind of NOTE_KINDS) {
    const notes = await readNotes(document, kind, partsOfType(relations, `${kind}s`)[0]);
    Object.assign(handlers, referenceHandlers(writer, kind, notes, formats[kind]));
    rest.set(`${kind}s`, notes);
  }
  yield* writer.read(main, handlers);
  for (const [place, texts] of rest) {
    if (texts.size > 0) writer.place(place);
    for (const text of texts.values()) writer.line(text);
  }
  yield* writer.take();
}
