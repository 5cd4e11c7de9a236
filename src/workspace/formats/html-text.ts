import { requireTextSize } from "../limits.ts";

const MAX_SPAN = 100;
/** A cell that holds more than this lays out the page. Its lines stay lines, and it is not repeated. */
const CELL_CHARACTERS = 1000;

interface Table {
  column: number;
  /** By column: a cell that reaches down into the next rows. */
  spanning: Map<number, { text: string; rows: number }>;
}

/** The text of a page as it is written out. Each method that begins something returns what ends it. */
export class HtmlText {
  #text = "";
  /** Marks that wait for some text, so that an empty element leaves none. */
  #prefix = "";
  #opening: string[] = [];
  #gap: "" | " " | "; " = "";
  #tabs = 0;
  #isLineEmpty = true;
  #cell: string | null = null;
  #preformatted = 0;
  readonly #tables: Table[] = [];

  take(): string {
    const text = this.#text;
    this.#text = "";
    return text;
  }

  write(text: string): void {
    if (this.#preformatted > 0 && this.#cell === null) {
      this.#text += text;
      this.#isLineEmpty = text.endsWith("\n");
      return;
    }
    const spaced = text.replace(/\s+/g, " ").replaceAll("\u00ad", "");
    if (spaced.startsWith(" ")) this.#gap ||= " ";
    if (spaced.trim() === "") return;
    const gap = this.#isLineEmpty || this.#cell === "" ? "" : this.#gap;
    this.#put(gap + this.#prefix + this.#opening.join("") + spaced.trim());
    this.#prefix = "";
    this.#opening = [];
    this.#gap = spaced.endsWith(" ") ? " " : "";
  }

  endLine(): void {
    if (!this.#isLineEmpty) this.#text += "\n";
    this.#isLineEmpty = true;
  }

  block(prefix = ""): () => void {
    const isHeading = prefix.startsWith("#");
    // A heading after other text in a cell shows that the table only lays out the page.
    if (isHeading && this.#cell) this.#cell = null;
    this.#break();
    if (prefix) this.#prefix = isHeading && this.#prefix ? this.#prefix + prefix : prefix;
    return () => {
      if (prefix) this.#prefix = "";
      this.#break();
    };
  }

  inline(before: string, after: string): (() => void) | undefined {
    if (this.#preformatted > 0) return;
    this.#opening.push(before);
    return () => {
      if (this.#opening.pop() === undefined) this.#put(after);
    };
  }

  preformatted(): () => void {
    const fence = (): void => {
      this.#break();
      if (this.#cell === null) this.#text += "```\n";
    };
    fence();
    this.#preformatted++;
    return () => {
      this.#preformatted--;
      fence();
    };
  }

  table(): () => void {
    this.#cell = null;
    this.endLine();
    this.#tables.push({ column: 0, spanning: new Map() });
    return () => {
      this.#tables.pop();
      this.endLine();
    };
  }

  row(): () => void {
    const table = this.#tables.at(-1);
    this.endLine();
    if (table) table.column = 0;
    return () => {
      if (table) this.#repeatSpanning(table);
      this.#tabs = 0;
      this.endLine();
    };
  }

  cell(columns: number, rows: number): (() => void) | undefined {
    const table = this.#tables.at(-1);
    if (!table) return this.block();
    this.#repeatSpanning(table);
    this.#cell = "";
    return () => {
      for (let at = 0; at < Math.min(Math.max(columns, 1), MAX_SPAN); at++) {
        const text = at === 0 ? (this.#cell ?? "") : "";
        if (rows > 1 && table.column < MAX_SPAN) table.spanning.set(table.column, { text, rows: rows - 1 });
        table.column++;
        this.#tabs++;
      }
      this.#cell = null;
    };
  }

  /** A cell that is merged over several rows is in each of them. */
  #repeatSpanning(table: Table): void {
    for (let cell = table.spanning.get(table.column); cell; cell = table.spanning.get(table.column)) {
      if (cell.text) this.#put(cell.text);
      if (--cell.rows === 0) table.spanning.delete(table.column);
      table.column++;
      this.#tabs++;
    }
  }

  #break(): void {
    if (this.#cell !== null && this.#cell.length > CELL_CHARACTERS) this.#cell = null;
    if (this.#cell === null) this.endLine();
    else this.#gap = "; ";
  }

  #put(text: string): void {
    this.#text += "\t".repeat(this.#tabs) + text;
    // Merged cells can make gigabytes of one slice of the page.
    requireTextSize(this.#text.length);
    this.#tabs = 0;
    this.#isLineEmpty = false;
    if (this.#cell !== null && this.#cell.length <= CELL_CHARACTERS)
      this.#cell += text.slice(0, 2 * CELL_CHARACTERS);
  }
}
