import { Unzlib } from "fflate";
import { LIMITS } from "../../core/limits.ts";
import { Refusal } from "../../core/refusal.ts";
import { megabytes } from "../limits.ts";
import type { Pacer } from "../pacer.ts";

const PACKED_SLICE_BYTES = 4096;
const MAX_UNPACKED_BYTES = 250 * 2 ** 20;
/** After this much with no output the deflated data has ended, and the inflater would pile up the rest. */
const MAX_IDLE_BYTES = 128 * 1024;
const DICTIONARY_BYTES = 2048;
/** Taking the text unpacks neither pictures nor attached files. */
const NEVER_UNPACKED = /\/Subtype\s*\/Image\b|\/Type\s*\/EmbeddedFile\b/;

function* streamsOf(bytes: Uint8Array): Generator<Uint8Array> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let from = 0, at = file.indexOf("stream"); at !== -1; at = file.indexOf("stream", from)) {
    const dictionaryAt = Math.max(from, at - DICTIONARY_BYTES);
    const keyword = /^stream(\r\n?|\n)/.exec(file.toString("latin1", at, at + 8))?.[0];
    from = at + (keyword ?? "stream").length;
    if (!keyword) continue;
    const end = file.indexOf("endstream", from);
    const dictionary = file.toString("latin1", dictionaryAt, at).split("endobj").at(-1) ?? "";
    if (!NEVER_UNPACKED.test(dictionary)) yield bytes.subarray(from, end === -1 ? undefined : end);
    if (end === -1) return;
    from = end + "endstream".length;
  }
}

/**
 * PDF.js unpacks each stream whole, with no limit. This measures the deflated ones first, keeping
 * nothing, and gives the size of the largest.
 */
export async function requireUnpackable(bytes: Uint8Array, pacer: Pacer): Promise<number> {
  let totalBytes = 0;
  let largestBytes = 0;
  for (const stream of streamsOf(bytes)) {
    let streamBytes = 0;
    let lastOutputAt = 0;
    const inflater = new Unzlib((data) => {
      streamBytes += data.length;
      totalBytes += data.length;
    });
    for (let at = 0; at < Math.min(stream.length, lastOutputAt + MAX_IDLE_BYTES); at += PACKED_SLICE_BYTES) {
      const before = streamBytes;
      try {
        inflater.push(stream.subarray(at, at + PACKED_SLICE_BYTES));
      } catch {
        break; // Not deflated, or damaged: that is for PDF.js to judge.
      }
      if (streamBytes > LIMITS.fileBytes || totalBytes > MAX_UNPACKED_BYTES) {
        throw new Refusal(
          "too_large",
          `This PDF unpacks to too much: the limits are ${megabytes(MAX_UNPACKED_BYTES)} in all and ${megabytes(LIMITS.fileBytes)} a page or font. Split it, or export it again.`,
        );
      }
      if (streamBytes > before) lastOutputAt = at;
      await pacer.pace(PACKED_SLICE_BYTES + streamBytes - before);
    }
    largestBytes = Math.max(largestBytes, streamBytes);
  }
  return largestBytes;
}
