import { mark } from "./marks.ts";
import type { OfficeFile, Relations } from "./office-file.ts";
import { Writer } from "./writer.ts";
import { each, type Handler, type Handlers, skip } from "./xml.ts";

/** The words in each chart and SmartArt diagram that a part refers to, by the relation's id. */
export async function readFigures(file: OfficeFile, relations: Relations): Promise<Map<string, string>> {
  const figures = new Map<string, string>();
  const writer = new Writer(file);
  for (const [id, { type, target }] of relations) {
    if (!/^(chart|chartEx|diagramData)$/.test(type)) continue;
    const texts: string[] = [];
    await file.visit(target, {
      ...each("dLbls Fallback", skip),
      p: (element) => writer.capture(element, (text) => text.trim() && texts.push(file.keep(text.trim()))),
      t(element) {
        element.onText = (text) => writer.write(text);
      },
    });
    figures.set(id, texts.join("; "));
  }
  return figures;
}

/** Marks the charts and diagrams of Word, Excel and PowerPoint. `describe` gives the alternative text. */
export function figureHandlers(
  writer: Writer,
  figures: Map<string, string>,
  describe: () => string,
): Handlers {
  const figure =
    (kind: string): Handler =>
    ({ attributes: { id, dm } }) =>
      writer.write(mark(kind, [describe(), figures.get(dm ?? id ?? "")].filter(Boolean).join("; ")));
  return { chart: figure("chart"), relIds: figure("diagram") };
}
