import { existsSync, readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import path from "node:path";

/** Leads from a place in a built module back to the source. Lines and columns count from 1. */
export class SourceMaps {
  readonly #directory: string;
  readonly #maps = new Map<string, SourceMap>();

  /** `directory` holds a map for each module. */
  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Such as `/project/src/worker.ts:12:3`. */
  originOf(module: string, line: number, column: number): string | undefined {
    const file = path.join(this.#directory, `${path.basename(module)}.map`);
    if (!existsSync(file)) return undefined;
    const map = this.#maps.get(file) ?? new SourceMap(JSON.parse(readFileSync(file, "utf8")));
    this.#maps.set(file, map);
    const origin = map.findOrigin(line, column);
    if (!("fileName" in origin)) return undefined;
    return `${path.resolve(this.#directory, origin.fileName)}:${origin.lineNumber}:${origin.columnNumber}`;
  }

  /** The same text, with the source's places in its stack traces. */
  translate(text: string): string {
    return text.replace(
      /(?<=[ (])([^\s(]+\.js):(\d+):(\d+)/g,
      (place, module, line, column) => this.originOf(module, Number(line), Number(column)) ?? place,
    );
  }
}
