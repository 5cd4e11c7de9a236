import { comment, heading, link, mark, oneLine } from "./marks.ts";
import { listItem } from "./numbering.ts";
import { readLists } from "./opendocument-lists.ts";
import type { Style, Styles } from "./opendocument-styles.ts";
import { inFont } from "./symbols.ts";
import type { Writer } from "./writer.ts";
import { each, type Handlers, integer, isTrue, skip, withText, type XmlElement } from "./xml.ts";

const MAX_SPACES = 100;

/** Paragraphs and what lies within them. `cellLook` gives the look of the cell around them, if there is one. */
export function textHandlers(
  writer: Writer,
  styles: Styles,
  cellLook: () => Style["look"] | undefined,
): Handlers {
  const lists = readLists(writer.file, styles);
  let style: Style = { look: {} };
  let isHiddenParagraph = false;
  let author = "";
  let citation = "";

  /** Gives the element's text this style, on top of whatever else its handler does. */
  const styled = (element: XmlElement, own: Style): void => {
    const [outer, close] = [style, element.onClose];
    style = own;
    element.onText = (text) => writer.write(inFont(text.replace(/[ \t\r\n]+/g, " "), own.font), own.look);
    element.onClose = () => {
      style = outer;
      close?.();
    };
  };
  /** For an element inside a paragraph whose own text, between its children, is only the XML's layout. */
  const apart = (element: XmlElement, use: (text: string) => void): void => {
    element.onText = undefined;
    writer.capture(element, use);
  };

  return {
    ...lists.handlers,
    // Deleted text is kept in the list of changes, and a `number` is a stale copy of an item's label.
    ...each(
      "tracked-changes ruby-text number page-number page-count sheet-name binary-data script content-validations dde-links",
      skip,
    ),
    ...each("p h", (element) => {
      const own = styles.get("paragraph", element.attributes["style-name"]);
      const { level, label } = lists.count(element, own);
      const around = cellLook();
      const headingLevel =
        element.name === "h" ? integer(element.attributes["outline-level"], 1) : own.isTitle && 1;
      writer.paragraph(element, (content) => {
        const text = isHiddenParagraph ? mark("hidden", content) : content;
        isHiddenParagraph = false;
        if (!text.trim()) return "";
        return headingLevel && !around
          ? heading(headingLevel, listItem(0, label, text))
          : listItem(level, label, text);
      });
      styled(element, {
        ...own,
        look: { ...(element.parent?.name === "table-cell" && around), ...own.look },
      });
    }),
    span(element) {
      const own = styles.get("text", element.attributes["style-name"]);
      styled(element, { ...style, ...own, look: { ...style.look, ...own.look } });
    },
    a: (element) => writer.capture(element, (text) => writer.write(link(text, element.attributes.href))),
    s: ({ attributes }) => writer.write(" ".repeat(integer(attributes.c, 1, MAX_SPACES)), style.look),
    tab: () => writer.write("\t"),
    "line-break": () => writer.write("\n"),
    "hidden-paragraph"({ attributes }) {
      isHiddenParagraph = isTrue(attributes["is-hidden"]);
    },
    "hidden-text"(element) {
      if (!isTrue(element.attributes["is-hidden"])) return;
      writer.write(element.attributes["string-value"] ?? "", { isHidden: true });
      skip(element);
    },
    section(element) {
      const { display, "is-hidden": isHidden } = element.attributes;
      if (display === "none" || isTrue(isHidden))
        writer.capture(element, (text) => writer.line(text && mark("hidden", text)));
    },
    ...each("placeholder content-control", (element) => {
      // A slide's layout has placeholders too, outside any paragraph.
      if (!element.onText) return;
      if (element.name === "content-control" && !isTrue(element.attributes["showing-place-holder"])) return;
      writer.capture(element, (text) => writer.write(mark("not filled in", text)));
    }),
    note: (element) =>
      apart(element, (text) => {
        writer.write(`[^${citation}]`);
        writer.aside(`[^${citation}]: ${oneLine(text)}`);
      }),
    "note-citation": (element) =>
      withText(element, (text) => {
        citation = oneLine(text);
      }),
    annotation(element) {
      author = "";
      apart(element, (text) => writer.aside(comment(author, text)));
    },
    creator(element) {
      if (element.parent?.name !== "annotation") return;
      withText(element, (name) => {
        author = name;
      });
    },
  };
}
