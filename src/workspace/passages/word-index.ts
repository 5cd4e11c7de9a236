import { cutBlock } from "./cut.ts";
import { firstOutline, type Outline } from "./outline.ts";
import { termsOf, termsOfPath, termsOfTitle } from "./terms.ts";

/** Terms are made in JavaScript, so that the index and the scoring of passages agree on them. */
export const WORD_SCHEMA = `
  DROP TABLE IF EXISTS index_words;
  DROP TABLE IF EXISTS index_outlines;
  DROP TABLE IF EXISTS index_names;
  CREATE VIRTUAL TABLE index_words USING fts5(
    path, title, headings, body, content='', contentless_delete=1, tokenize="ascii tokenchars '+#.'"
  );
  CREATE TABLE index_outlines (id INTEGER PRIMARY KEY, outline TEXT NOT NULL);
  CREATE TABLE index_names (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE);
`;

export type RankedRow = { id: number; score: number };
type BlockText = Parameters<typeof cutBlock>[1];

const anyOf = (terms: string[]): string => terms.map((term) => `"${term}"`).join(" OR ");

/** A row for each block, under the block's id. A file without text has one for its name, under a negative id. */
export class WordIndex {
  readonly #sql: SqlStorage;

  constructor(sql: SqlStorage) {
    this.#sql = sql;
  }

  /** Takes what it returned for the file's block before, if there is one. Safe to repeat. */
  addBlock(id: number, path: string, block: BlockText, before: Outline | undefined): Outline {
    const start = before ?? firstOutline(path, block.text);
    const { pieces, end } = cutBlock(path, block, start);
    const headings = new Set(pieces.flatMap(({ trail, header }) => [...trail, header]));
    if (block.place?.startsWith("sheet ")) headings.add(block.place);
    this.#sql.exec("INSERT OR REPLACE INTO index_outlines VALUES (?, ?)", id, JSON.stringify(start));
    this.#add(id, path, termsOfTitle(start.title), [...headings].flatMap(termsOfTitle), termsOf(block.text));
    return end;
  }

  removeBlock(id: number): void {
    this.#sql.exec("DELETE FROM index_words WHERE rowid = ?", id);
    this.#sql.exec("DELETE FROM index_outlines WHERE id = ?", id);
  }

  addName(path: string): void {
    const added = this.#sql.exec<{ id: number }>(
      "INSERT OR IGNORE INTO index_names (path) VALUES (?) RETURNING id",
      path,
    );
    for (const { id } of added.toArray()) this.#add(-id, path, [], [], []);
  }

  removeName(path: string): void {
    const gone = this.#sql.exec<{ id: number }>("DELETE FROM index_names WHERE path = ? RETURNING id", path);
    for (const { id } of gone.toArray()) this.#sql.exec("DELETE FROM index_words WHERE rowid = ?", -id);
  }

  size(): number {
    return this.#count(
      "SELECT (SELECT count(*) FROM index_outlines) + (SELECT count(*) FROM index_names) AS n",
    );
  }

  rowsWith(phrase: string): number {
    return this.#count("SELECT count(*) AS n FROM index_words WHERE index_words MATCH ?", anyOf([phrase]));
  }

  /** Best first. A limit of -1 is none. */
  ranked(terms: string[], limit: number): RankedRow[] {
    const query = `SELECT rowid AS id, -bm25(index_words, 2, 4, 2, 1) AS score FROM index_words
      WHERE index_words MATCH ? ORDER BY score DESC, id LIMIT ?`;
    return this.#sql.exec<RankedRow>(query, anyOf(terms), limit).toArray();
  }

  pathOf(id: number): string | undefined {
    const query = `SELECT path FROM ${id < 0 ? "index_names" : "index_blocks"} WHERE id = ?`;
    return this.#sql.exec<{ path: string }>(query, Math.abs(id)).toArray()[0]?.path;
  }

  outlineOf(id: number): Outline | undefined {
    const found = this.#sql.exec<{ outline: string }>("SELECT outline FROM index_outlines WHERE id = ?", id);
    return found.toArray().map(({ outline }): Outline => JSON.parse(outline))[0];
  }

  #add(id: number, path: string, ...columns: string[][]): void {
    this.#sql.exec(
      "INSERT OR REPLACE INTO index_words (rowid, path, title, headings, body) VALUES (?, ?, ?, ?, ?)",
      id,
      ...[termsOfPath(path), ...columns].map((terms) => terms.join(" ")),
    );
  }

  #count(query: string, ...values: string[]): number {
    return this.#sql.exec<{ n: number }>(query, ...values).one().n;
  }
}
