import type { Pacer } from "../../pacer.ts";
import type { Passage } from "../content.ts";
import { OfficeFile } from "./office-file.ts";

const READERS = {
  word: async () => (await import("./word.ts")).readWord,
  excel: async () => (await import("./excel.ts")).readExcel,
  powerpoint: async () => (await import("./powerpoint.ts")).readPowerPoint,
  opendocument: async () => (await import("./opendocument.ts")).readOpenDocument,
};

export type OfficeFormat = keyof typeof READERS;

export async function* readOffice(
  format: OfficeFormat,
  bytes: Uint8Array,
  pacer: Pacer,
): AsyncGenerator<Passage> {
  yield* (await READERS[format]())(new OfficeFile(bytes, pacer));
}
