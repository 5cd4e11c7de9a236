import type { Pacer } from "../pacer.ts";
import type { Passage } from "./content.ts";

/** The index holds a page twice: as it is seen, and under this place as it is typed, in rows after all others. */
export const SOURCE = { place: "source", firstRow: 1e9 } as const;

export function isWebPage(name: string, format: string): boolean {
  return format === "text" && /\.x?html?$/i.test(name);
}

/** The parser loads on first use, to keep start-up quick. */
export async function* rendered(source: AsyncIterable<Passage>, pacer: Pacer): AsyncGenerator<Passage> {
  yield* (await import("./html.ts")).renderHtml(source, pacer);
}
