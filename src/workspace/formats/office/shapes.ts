import { equationHandlers } from "./equations.ts";
import { figureHandlers, readFigures } from "./figures.ts";
import { type Look, link, mark } from "./marks.ts";
import { ListCounter, type ListLevel, type ListLevels, listItem, MAX_LEVEL } from "./numbering.ts";
import { addressOf, type Relations } from "./office-file.ts";
import { bulletHandlers } from "./slide-bullets.ts";
import { inFont } from "./symbols.ts";
import { MAX_COLUMNS, Table } from "./table.ts";
import type { Writer } from "./writer.ts";
import { type Attributes, each, type Handlers, integer, isTrue, skip } from "./xml.ts";

/** What a slide adds to its shapes. `placeholder` says what a shape is for: the title, the body and so on. */
interface Placeholders {
  bulletsOf?(placeholder: Attributes): ListLevels;
  /** Gives what is to be written for the placeholder's text. */
  finish?(placeholder: Attributes, text: string): string;
}

interface Shape {
  description?: string;
  isHidden?: boolean;
  address?: string;
  placeholder?: Attributes;
  bullets: ListLevels;
}

/** Numbers a text's paragraphs. A count ends where the bullet at its level changes. */
function labeller(): (level: number, bullet: ListLevel | undefined) => string {
  const counter = new ListCounter();
  const levels: ListLevels = [];
  return (level, bullet = { pattern: "", format: "", start: 1 }) => {
    const before = levels[level];
    levels[level] = { ...bullet, pattern: bullet.pattern.replace("%", `%${level + 1}`) };
    const goesOn = JSON.stringify(before) === JSON.stringify(levels[level]);
    return counter.next(levels, level, goesOn ? undefined : bullet.start);
  };
}

/** Writes the text boxes, tables, pictures and charts on a slide or a sheet. */
export async function shapeHandlers(
  writer: Writer,
  relations: Relations,
  slide: Placeholders = {},
): Promise<Handlers> {
  const figures = await readFigures(writer.file, relations);
  let shape: Shape = { bullets: [] };
  let label = labeller();
  let paragraph: { level: number; bullet?: ListLevel } = { level: 0 };
  let run: Look & { address?: string; symbolFont?: string } = {};
  let table = new Table(writer);
  let column = 0;
  return {
    ...equationHandlers(writer),
    ...figureHandlers(writer, figures, () => shape.description ?? ""),
    ...bulletHandlers((bullet, level) =>
      level === undefined
        ? Object.assign(paragraph, { bullet })
        : Object.assign(shape.bullets, { [level]: bullet }),
    ),
    ...each("Fallback timing endParaRPr extLst", skip),
    ...each("sp pic graphicFrame grpSp cxnSp", (element) => {
      const own: Shape = { bullets: [] };
      shape = own;
      writer.capture(element, (content) => {
        const text = link(element.name === "pic" ? mark("picture", own.description) : content, own.address);
        if (!text.trim()) return;
        if (own.isHidden) writer.line(mark("hidden", text));
        else writer.line((own.placeholder && slide.finish?.(own.placeholder, text)) ?? text);
      });
    }),
    cNvPr({ attributes: { descr, title, hidden } }) {
      Object.assign(shape, { description: descr || title, isHidden: isTrue(hidden) });
    },
    ph({ attributes }) {
      Object.assign(shape, { placeholder: attributes, bullets: slide.bulletsOf?.(attributes) ?? [] });
    },
    oleObj(element) {
      writer.write(mark("embedded object", shape.description));
      skip(element);
    },
    txBody() {
      label = labeller();
    },
    p(element) {
      paragraph = { level: 0 };
      writer.paragraph(element, (text) => {
        const { level, bullet = shape.bullets[level] } = paragraph;
        return text.trim() && listItem(level, label(level, bullet), text);
      });
    },
    pPr({ attributes }) {
      paragraph.level = integer(attributes.lvl, 0, MAX_LEVEL - 1);
    },
    ...each("r fld", (element) => {
      run = {};
      if (element.attributes.type === "slidenum") skip(element);
    }),
    rPr({ attributes: { strike = "noStrike", baseline } }) {
      run = { isStruck: strike !== "noStrike", rise: Math.sign(Number.parseInt(baseline ?? "0", 10)) };
    },
    sym({ attributes }) {
      run.symbolFont = attributes.typeface;
    },
    hlinkClick({ attributes, parent }) {
      (parent?.name === "cNvPr" ? shape : run).address = addressOf(relations, attributes.id);
    },
    t(element) {
      const { address, symbolFont } = run;
      element.onText = (text) =>
        writer.write(
          text.replace(/[\uf020-\uf0ff]/g, (sign) => inFont(sign, symbolFont)),
          run,
        );
      if (address) writer.capture(element, (text) => writer.write(link(text, address)));
    },
    br: () => writer.write("\n"),
    tbl() {
      table = new Table(writer);
      // A table can fill a placeholder, but does not take its bullets.
      shape.bullets = [];
    },
    tr(element) {
      column = 0;
      element.onClose = () => table.endRow();
    },
    tc(element) {
      const { gridSpan, rowSpan, hMerge, vMerge } = element.attributes;
      const at = column++;
      if (isTrue(hMerge) || isTrue(vMerge)) return skip(element);
      writer.capture(element, (text) =>
        table.put(at, text, integer(gridSpan, 1, MAX_COLUMNS), integer(rowSpan, 1)),
      );
    },
  };
}
