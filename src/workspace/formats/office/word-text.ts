import { equationHandlers } from "./equations.ts";
import { figureHandlers, readFigures } from "./figures.ts";
import { heading, link, mark } from "./marks.ts";
import { listItem } from "./numbering.ts";
import { addressOf } from "./office-file.ts";
import { inFont } from "./symbols.ts";
import { fieldHandlers } from "./word-fields.ts";
import type { CountItem } from "./word-lists.ts";
import { type Properties, propertyHandlers, type Styles } from "./word-styles.ts";
import { tableHandlers } from "./word-tables.ts";
import type { Writer } from "./writer.ts";
import { each, type Handler, type Handlers, skip } from "./xml.ts";

export interface WordDocument {
  writer: Writer;
  styles: Styles;
  countItem: CountItem;
}

interface Paragraph extends Properties {
  /** Its end was deleted under tracked changes, so it runs on into the next. */
  isJoined?: boolean;
}

function character(hex = ""): string {
  const code = Number.parseInt(hex, 16);
  return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : "";
}

/** Writes the text of one part: the body, a header, or the notes. Tracked changes read as if accepted. */
export async function textHandlers(
  { writer, styles, countItem }: WordDocument,
  part: string,
): Promise<Handlers> {
  const relations = await writer.file.relations(part);
  const figures = await readFigures(writer.file, relations);
  const fields = fieldHandlers(writer);
  const tables = tableHandlers(writer);
  let paragraph: Paragraph = {};
  let run: Properties = {};
  /** Where the properties now being read belong. */
  let target: Properties = {};
  let joined = "";
  let description = "";

  const write = (text: string, font?: string): void => {
    fields.noteText();
    const look: Properties = Object.assign({}, styles(paragraph.style), styles(run.style), run);
    writer.write(inFont(text, font ?? look.font), look);
  };
  const sign =
    (text: string): Handler =>
    ({ parent }) =>
      parent?.name === "r" && write(text, "");
  const takeJoined = (): string => {
    const text = joined;
    writer.file.countText(-text.length);
    joined = "";
    return text;
  };
  const finish = (own: Paragraph, content: string): string => {
    if (own.isJoined) {
      writer.file.countText(content.length);
      joined += content;
      return "";
    }
    const text = takeJoined() + content;
    const properties: Properties = Object.assign({}, styles(own.style), own);
    const item = countItem(properties);
    if (!text.trim()) return "";
    if (!properties.headingLevel || tables.isInTable())
      return listItem(item?.level ?? 0, item?.label ?? "", text);
    return heading(properties.headingLevel, listItem(0, item?.label ?? "", text));
  };

  return {
    ...propertyHandlers(() => target),
    ...equationHandlers(writer),
    ...fields.handlers,
    ...tables.handlers,
    ...figureHandlers(writer, figures, () => description),
    // The fallback is a second copy, for older programs.
    ...each("Fallback sectPr", skip),
    ...each("del moveFrom", (element) => {
      if (element.parent?.name === "trPr") tables.deleteRow();
      if (element.parent?.parent?.name === "pPr" && element.parent.name === "rPr") paragraph.isJoined = true;
      skip(element);
    }),
    p(element) {
      const outer = { paragraph, run };
      const own: Paragraph = {};
      paragraph = own;
      target = own;
      writer.paragraph(element, (text) => {
        ({ paragraph, run } = outer);
        return finish(own, text);
      });
    },
    ...each("tc txbxContent body", (element) => {
      if (element.name === "tc") tables.handlers.tc?.(element);
      if (element.name === "txbxContent")
        writer.capture(element, (text) => text && writer.aside(`[text box] ${text}`));
      // A paragraph cannot run on past the end of what holds it.
      const close = element.onClose;
      element.onClose = () => {
        writer.line(takeJoined());
        close?.();
      };
    }),
    r() {
      run = {};
    },
    rPr(element) {
      target = element.parent?.name === "r" ? run : {};
      element.onClose = () => {
        target = paragraph;
      };
    },
    t(element) {
      element.onText = write;
    },
    ...each("tab ptab", sign("\t")),
    ...each("br cr", sign("\n")),
    noBreakHyphen: sign("-"),
    ...each("sym symEx", ({ attributes }) => write(character(attributes.char), attributes.font)),
    rt: (element) => writer.capture(element, () => {}),
    hyperlink(element) {
      const { id, anchor } = element.attributes;
      const address = addressOf(relations, id);
      writer.capture(element, (text) =>
        writer.write(link(text, address && anchor ? `${address}#${anchor}` : address)),
      );
    },
    ...each("docPr shape", ({ attributes: { descr, title, alt } }) => {
      description = descr || alt || title || "";
    }),
    ...each("pic imagedata", ({ name, attributes, parent }) => {
      if (parent?.parent?.name === "object" || (name === "imagedata" && !attributes.id)) return;
      write(mark("picture", description), "");
    }),
    control: () => writer.aside(mark("form control, whose value is left out")),
    ...each("OLEObject objectEmbed altChunk", () => writer.aside(mark("embedded object"))),
    textpath: ({ attributes }) => attributes.string && writer.aside(mark("text art", attributes.string)),
  };
}
