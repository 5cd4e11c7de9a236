// A PDF holds text at positions, and no lines or tables. This puts them back.
import { type Cell, writeRows } from "./pdf-columns.ts";

/** Text along one baseline. `y` grows down the page, as a reader of this text would hold it. */
export interface Span extends Cell {
  y: number;
  angle: number;
}

type Row = [Span, ...Span[]];

/** This many long lines beside earlier ones are a second column of prose, not cells of their rows. */
const PROSE = { lines: 4, characters: 25 };
const MAX_TOLERANCE_POINTS = 12;

function isOnLine(a: Span, b: Span): boolean {
  return a.angle === b.angle && Math.abs(a.y - b.y) < Math.max(a.size, b.size) * 0.6;
}

function linesOf(spans: Span[]): Row[] {
  const lines: Row[] = [];
  for (const span of spans) {
    const line = lines.at(-1);
    const last = line?.at(-1);
    if (!line || !last || !isOnLine(last, span)) lines.push([span]);
    else {
      const isRaised = span.size < last.size * 0.85 && last.y - span.y > last.size * 0.2;
      // Without the mark, ten to the sixth would read as 106.
      line.push(isRaised && /^[-−]?\d/.test(span.text) ? { ...span, text: `^${span.text}` } : span);
    }
  }
  return lines;
}

/** A stack ends where the drawing goes back up the page: at the next column, or the next cell. */
function stacksOf(lines: Row[]): Row[][] {
  const stacks: Row[][] = [];
  for (const line of lines) {
    const stack = stacks.at(-1);
    if (stack && line[0].y > (stack.at(-1)?.[0].y ?? 0)) stack.push(line);
    else stacks.push([line]);
  }
  return stacks;
}

class Rows {
  readonly all: Row[] = [];
  readonly #byHeight = new Map<number, Row[]>();
  readonly #unlabelled = new Set<Row>();

  /** The latest few at each height are enough, and keep a crowded page quick. */
  beside(span: Span): Row[] {
    const reach = Math.min(Math.ceil(span.size), MAX_TOLERANCE_POINTS);
    const heights = Array.from({ length: 2 * reach + 1 }, (_, at) => Math.round(span.y) - reach + at);
    return heights
      .flatMap((y) => this.#byHeight.get(y)?.slice(-4) ?? [])
      .filter((row) => isOnLine(row[0], span));
  }

  add(row: Row, at = this.all.length): void {
    this.all.splice(at, 0, row);
    const y = Math.round(row[0].y);
    if (!this.#byHeight.get(y)?.push(row)) this.#byHeight.set(y, [row]);
  }

  addStack(stack: Row[]): void {
    const neighbours = stack.map((line) => this.beside(line[0]).at(-1));
    const joining = stack.filter((_, at) => neighbours[at]);
    const characters = joining.flat().reduce((sum, span) => sum + span.text.length, 0);
    const isProse = joining.length >= PROSE.lines && characters >= joining.length * PROSE.characters;
    const firstJoined = isProse ? -1 : neighbours.findIndex(Boolean);
    const joined = neighbours[firstJoined];
    for (const [at, line] of stack.entries()) {
      const row = isProse ? undefined : neighbours[at];
      if (row) for (const span of line) row.push(span);
      // A tall cell may begin above the row that its neighbours are centred on.
      else if (joined && at < firstJoined && firstJoined < PROSE.lines)
        this.add(line, this.all.lastIndexOf(joined));
      else this.add(line);
    }
  }

  /** A value joins the nearest text on its line. Alone there, it goes under the line above, with its name. */
  addField({ name, ...span }: Field): void {
    const distance = (row: Row): number => Math.abs(row[0].left - span.left);
    const [row] = this.beside(span).sort((a, b) => distance(a) - distance(b));
    const named = name ? { ...span, text: `${name}: ${span.text}` } : span;
    if (row) {
      row.push(this.#unlabelled.has(row) ? named : span);
      return;
    }
    let above = -1;
    for (const [at, [first]] of this.all.entries()) {
      if (first.y < span.y && first.y >= (this.all[above]?.[0].y ?? Number.NEGATIVE_INFINITY)) above = at;
    }
    const own: Row = [named];
    this.#unlabelled.add(own);
    this.add(own, above + 1);
  }
}

/** A value that lies over the page, such as a form's. */
export type Field = Span & { name?: string };

/** A line for each row, in the order of drawing, with tabs between a table's cells. */
export function layOut(spans: Span[], fields: Field[]): string {
  const rows = new Rows();
  for (const stack of stacksOf(linesOf(spans))) rows.addStack(stack);
  for (const field of fields) rows.addField(field);
  return writeRows(rows.all.map((cells) => ({ y: cells[0].y, cells })));
}
