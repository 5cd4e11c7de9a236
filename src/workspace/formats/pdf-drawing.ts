// What a page draws: PDF.js's text says nothing of pictures and rules, and joins cells that stand close together.
import { type getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { turned } from "./pdf-annotations.ts";

export type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
export type PdfPage = Awaited<ReturnType<Pdf["getPage"]>>;
type Matrix = [number, number, number, number, number, number];

export interface Drawing {
  /** Their share of the page. */
  pictures: number;
  shapes: number;
  hasLostFont: boolean;
  /** Thin lines, level or upright. */
  rules: Record<"left" | "right" | "top" | "bottom", number>[];
  /** Where the pen was put down to write, and the first word that it wrote. */
  starts: { x: number; y: number; word: string }[];
}

const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];
const RULE_POINTS = 2;
const MAX_RULES = 2000;
/** Some scanners cut a page into strips. */
const MIN_PICTURE_SHARE = 0.0025;

function multiply([a, b, c, d, e, f]: Matrix, [g, h, i, j, k, l]: Matrix): Matrix {
  return [a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, a * k + c * l + e, b * k + d * l + f];
}

export async function drawingOf(page: PdfPage): Promise<Drawing> {
  const { OPS, AnnotationMode } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const { width, height } = page.getViewport({ scale: 1 });
  const drawing: Drawing = { pictures: 0, shapes: 0, hasLostFont: false, rules: [], starts: [] };
  const saved: Matrix[] = [];
  let [matrix, pen, hasMoved] = [IDENTITY, IDENTITY, false];
  const onPage = (x: number, y: number): { x: number; y: number } =>
    turned(matrix[0] * x + matrix[2] * y + matrix[4], matrix[1] * x + matrix[3] * y + matrix[5], page.rotate);

  for (const [at, operator] of fnArray.entries()) {
    const args = argsArray[at];
    switch (operator) {
      case OPS.save:
      case OPS.paintFormXObjectBegin:
        saved.push(matrix);
        matrix = multiply(matrix, args?.[0] ?? IDENTITY);
        break;
      case OPS.restore:
      case OPS.paintFormXObjectEnd:
        matrix = saved.pop() ?? matrix;
        break;
      case OPS.transform: {
        // Pictures are never unpacked, so PDF.js leaves them out. Their places remain: a picture fills the unit
        // square, and nothing else stretches that square over a good part of the page.
        matrix = multiply(matrix, args);
        const share = Math.abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]) / (width * height);
        if (share > MIN_PICTURE_SHARE) drawing.pictures += share;
        break;
      }
      case OPS.constructPath: {
        const [paint, , box] = args;
        if (paint === OPS.endPath || !box || ++drawing.shapes > MAX_RULES) break;
        const [a, b] = [onPage(box[0], box[1]), onPage(box[2], box[3])];
        const [left, right] = [Math.min(a.x, b.x), Math.max(a.x, b.x)];
        const [top, bottom] = [Math.min(a.y, b.y), Math.max(a.y, b.y)];
        if (Math.min(right - left, bottom - top) < RULE_POINTS)
          drawing.rules.push({ left, right, top, bottom });
        break;
      }
      case OPS.setFont:
        // A font that failed to load is kept as its error's message, and its text is dropped in silence.
        drawing.hasLostFont ||=
          page.commonObjs.has(args[0]) && typeof page.commonObjs.get(args[0]) === "string";
        break;
      case OPS.beginText:
      case OPS.setTextMatrix:
        [pen, hasMoved] = [args?.[0] ?? IDENTITY, true];
        break;
      case OPS.moveText:
      case OPS.setLeadingMoveText:
        [pen, hasMoved] = [multiply(pen, [1, 0, 0, 1, args[0], args[1]]), true];
        break;
      case OPS.showText: {
        const text = args[0].map((glyph: { unicode?: string }) => glyph?.unicode ?? "").join("");
        if (hasMoved) drawing.starts.push({ ...onPage(pen[4], pen[5]), word: text.split(" ", 1)[0] });
        hasMoved = false;
      }
    }
  }
  return drawing;
}
