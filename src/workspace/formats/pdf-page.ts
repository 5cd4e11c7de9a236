import { annotate, turned } from "./pdf-annotations.ts";
import { drawingOf, type Pdf, type PdfPage } from "./pdf-drawing.ts";
import { layOut, type Span } from "./pdf-layout.ts";
import { hasStruckText, splitTightCells } from "./pdf-rules.ts";

export interface Page {
  text: string;
  /** "page 3", with what its text leaves out. */
  place: string;
  /** Its text cannot stand for it. */
  isDoubtful: boolean;
}

/** Fewer characters than this may be no more than a scanner's footer or a stamp. */
const SPARSE_CHARACTERS = 400;
/** Following the drawing doubles the time, and an alarm has 30 s. In a longer file only sparse pages get it. */
const MAX_DRAWN_PAGES = 500;
/** Shares of the page: a picture that is more than a logo, and one that may be the page itself. */
const PICTURE_SHARE = 0.05;
const SCAN_SHARE = 0.25;
/** Letters that were turned into outlines are a shape each. */
const OUTLINED_SHAPES = 300;
const GARBLED_SHARE = 0.05;
/** What a font without a character map gives. A lone private character is a bullet. */
const UNMAPPED = /[^\P{Cc}\s]|\ufffd|\p{Co}(?=\p{Co})/gu;

/** Word's bullet and tick boxes, from the Symbol and Wingdings fonts. */
const SYMBOLS: Record<string, string> = {
  "\uf0b7": "•",
  "\uf0a8": "☐",
  "\uf06f": "☐",
  "\uf0fe": "☑",
  "\uf0fd": "☒",
  "\uf0fc": "✓",
  "\uf0fb": "✗",
};

async function spansOf(page: PdfPage): Promise<Span[]> {
  const spans: Span[] = [];
  for (const item of (await page.getTextContent()).items) {
    if (!("str" in item) || item.str === "") continue;
    const last = spans.at(-1);
    if (item.str.trim() === "") {
      if (last) last.text += " ";
      continue;
    }
    const [a, b, c, d, e, f] = item.transform;
    const isVertical = item.dir === "ttb";
    const angle = (Math.round((Math.atan2(b, a) * 180) / Math.PI) + (isVertical ? 270 : 360)) % 360;
    const { x, y } = turned(e, f, angle);
    // Typeset ligatures would hide "office" from a search.
    const text = item.str
      .replace(/[\ufb00-\ufb06]/g, (ligature) => ligature.normalize("NFKC"))
      .replace(/^\p{Co}/u, (mark) => SYMBOLS[mark] ?? mark);
    const right = x + (isVertical ? item.height : item.width);
    spans.push({ text, left: x, right, y, angle, size: Math.hypot(c, d) || 1 });
  }
  return spans;
}

/** `mayDraw` is false for a file whose drawing would not fit in memory. Little text is then doubt enough. */
export async function readPage(pdf: Pdf, number: number, mayDraw: boolean): Promise<Page> {
  const page = await pdf.getPage(number);
  const printed = await spansOf(page);
  const letters = printed.map((span) => span.text).join("");
  const isSparse = letters.length < SPARSE_CHARACTERS;
  const isDrawn = mayDraw && (isSparse || pdf.numPages <= MAX_DRAWN_PAGES);
  const drawing = isDrawn ? await drawingOf(page).catch(() => null) : null;
  const cells = drawing ? splitTightCells(printed, drawing) : printed;
  const { spans, fields, notes, isDrawnOn } = annotate(cells, await page.getAnnotations(), page.rotate);
  const text = [layOut(spans, fields), ...notes].filter(Boolean).join("\n");
  page.cleanup();

  const result = (remark: string, isDoubtful: boolean): Page => {
    return { text, place: `page ${number}${remark && `: ${remark}`}`, isDoubtful };
  };
  if (drawing?.hasLostFont || (letters.match(UNMAPPED)?.length ?? 0) > letters.length * GARBLED_SHARE) {
    return result("text missing or garbled", true);
  }
  const { pictures = 1, shapes = 0 } = drawing ?? {};
  if (!letters && (pictures > 0 || shapes > 0)) return result("a scan or picture", true);
  if (isSparse && (pictures >= SCAN_SHARE || shapes >= OUTLINED_SHAPES)) {
    return result("mostly a scan or picture", true);
  }
  if (drawing && hasStruckText(printed, drawing)) return result("with struck text", true);
  if (isDrawnOn) return result("with handwriting or a stamp", true);
  if (drawing && pictures >= PICTURE_SHARE) return result("with a picture", false);
  return result(text ? "" : "blank", false);
}
