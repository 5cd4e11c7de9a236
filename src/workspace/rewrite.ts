import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { cleanText } from "./blocks.ts";

export const AFTER_LINE_END = /(?<=\n|\r(?!\n))/;
export const LINE_END = /\r\n?|\n/;

/** An unchanged line stays as it was saved. Any other ends as the file's first line does. */
export function restoreLines(old: string, content: string): string {
  const end = LINE_END.exec(old)?.[0];
  const saved = new Map(old.split(AFTER_LINE_END).map((line) => [cleanText(line), line]));
  return content
    .split(AFTER_LINE_END)
    .map((line) => saved.get(cleanText(line)) ?? line.replace(LINE_END, end ?? "$&"))
    .join("");
}

/** Reading hides a file's encoding and byte-order mark, so writing puts them back. `change` gets the text as saved. */
export function encodeLike(old: Uint8Array, change: (saved: string) => string): Uint8Array {
  const encoding = getBOMEncoding(old);
  const text = change(new TextDecoder(encoding ?? "utf-8").decode(old));
  if (!encoding) return Buffer.from(text);
  const marked = text.replace(/^\ufeff?/, "\ufeff");
  if (encoding === "utf-8") return Buffer.from(marked);
  const bytes = Buffer.from(marked.toWellFormed(), "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
