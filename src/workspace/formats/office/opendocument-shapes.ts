import { heading, mark, placeName } from "./marks.ts";
import type { Styles } from "./opendocument-styles.ts";
import type { Writer } from "./writer.ts";
import { each, type Handlers, skip, withText, type XmlElement } from "./xml.ts";

const SHAPES = "frame custom-shape rect ellipse circle polygon path caption connector line";

interface Shape {
  element?: XmlElement;
  /** What is left out: a picture, a chart or another object. */
  kind?: string;
  description?: string;
}

function isInParagraph({ parent }: XmlElement): boolean {
  return parent !== undefined && (parent.name === "p" || parent.name === "h" || isInParagraph(parent));
}

/** Slides, and the text boxes, pictures and charts of any document. `charts` has each chart's words by its path. */
export function shapeHandlers(writer: Writer, styles: Styles, charts: Map<string, string>): Handlers {
  const footers = new Map<string | undefined, string>();
  let shape: Shape = {};
  let slideCount = 0;
  let title = "";
  return {
    ...each(SHAPES, (element) => {
      const outer = shape;
      const own: Shape = { element };
      const { class: role, display } = element.attributes;
      if (element.parent?.name === "notes" && role && role !== "notes") return skip(element);
      shape = own;
      element.onText = undefined;
      writer.capture(element, (text) => {
        shape = outer;
        const isInline = isInParagraph(element);
        if (own.kind) writer.write(mark(own.kind, own.description) + (isInline ? "" : "\n"));
        if (!text.trim()) return;
        if (display === "none") writer.aside(mark("hidden", text));
        else if (role === "title" && !title) title = heading(1, text);
        else writer.aside(isInline ? `[text box] ${text}` : text);
      });
    }),
    image({ parent }) {
      // A table or an object is followed by a picture of itself.
      if (parent === shape.element && shape.kind === undefined) shape.kind = "picture";
    },
    ...each("object object-ole plugin", (element) => {
      const words = charts.get(element.attributes.href?.replace(/^\.\/|\/$/g, "") ?? "");
      Object.assign(shape, { kind: words === undefined ? "embedded object" : "chart", description: words });
      skip(element);
    }),
    table() {
      shape.kind = "";
    },
    ...each("title desc", (element) => {
      if (element.parent !== shape.element) return;
      withText(element, (text) =>
        Object.assign(shape, { description: [shape.description, text].filter(Boolean).join("; ") }),
      );
    }),
    "footer-decl": (element) =>
      withText(element, (text) => footers.set(element.attributes.name, writer.file.keep(text))),
    page(element) {
      const { "style-name": style, "use-footer-name": footer } = element.attributes;
      writer.place(
        placeName("slide", String(++slideCount), styles.get("drawing-page", style).isHidden ?? false),
      );
      title = "";
      // Shapes are stored from back to front, so the title need not come first.
      writer.capture(element, (text) => {
        for (const line of [title, text]) writer.line(line);
        if (footers.get(footer)) writer.line(mark("footer", footers.get(footer)));
      });
    },
    notes: (element) => writer.capture(element, (text) => writer.line(text && `[speaker notes] ${text}`)),
  };
}
