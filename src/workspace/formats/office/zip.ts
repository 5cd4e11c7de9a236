import { Inflate } from "fflate";
import { messageOf, Refusal } from "../../../core/refusal.ts";

// Deflate expands about a thousandfold at most, so one slice never unpacks to more than 4 MB.
const PACKED_SLICE_BYTES = 4096;
/** After this much with no output the deflated data has ended, and the inflater would pile up the rest. */
const MAX_IDLE_BYTES = 128 * 1024;
const MAX_ENTRIES = 65_535;
/** In place of a size or an offset, this says that the Zip64 record has it. */
const SEE_ZIP64 = 0xffffffff;

export interface ZipEntry {
  packed: Uint8Array;
  isDeflated: boolean;
  size: number;
}

export function damaged(detail: string): Refusal {
  return new Refusal("invalid_input", `This Office file is damaged (${detail}). Save it again.`);
}

export function encrypted(): Refusal {
  return new Refusal("invalid_input", "This Office file is encrypted. Upload a copy without the password.");
}

function readEntry(zip: Buffer, at: number): { name: string; entry: ZipEntry; next: number } {
  if (zip.readUInt16LE(at + 8) & 1) throw encrypted();
  const nameEnd = at + 46 + zip.readUInt16LE(at + 28);
  const extraEnd = nameEnd + zip.readUInt16LE(at + 30);
  let wide = nameEnd;
  while (wide < extraEnd - 4 && zip.readUInt16LE(wide) !== 1) wide += 4 + zip.readUInt16LE(wide + 2);
  const field = (offset: number): number => {
    if (zip.readUInt32LE(at + offset) !== SEE_ZIP64) return zip.readUInt32LE(at + offset);
    wide += 8;
    return Number(zip.readBigUInt64LE(wide - 4));
  };
  const [size, packedSize, header] = [field(24), field(20), field(42)];
  const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
  const packed = new Uint8Array(zip.buffer, zip.byteOffset + start, packedSize);
  return {
    name: zip.toString("utf8", at + 46, nameEnd),
    entry: { packed, isDeflated: zip.readUInt16LE(at + 10) !== 0, size },
    next: extraEnd + zip.readUInt16LE(at + 32),
  };
}

/**
 * A zip's entries by their names in lower case. fflate can reach an entry only by unpacking it whole or by
 * scanning all before it, and a deck has hundreds of parts among its pictures.
 */
export function listZip(bytes: Uint8Array): Map<string, ZipEntry> {
  const zip = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const entries = new Map<string, ZipEntry>();
  try {
    const end = zip.lastIndexOf("PK\x05\x06");
    let at = zip.readUInt32LE(end === -1 ? zip.length : end + 16);
    if (at === SEE_ZIP64) at = Number(zip.readBigUInt64LE(zip.lastIndexOf("PK\x06\x06", end) + 48));
    while (zip.toString("latin1", at, at + 4) === "PK\x01\x02") {
      const { name, entry, next } = readEntry(zip, at);
      if (entries.set(name.toLowerCase(), entry).size > MAX_ENTRIES) throw damaged("it has too many parts");
      at = next;
    }
  } catch (error) {
    throw error instanceof RangeError ? damaged("it is cut short") : error;
  }
  return entries;
}

export function* unpack({ packed, isDeflated }: ZipEntry): Generator<Uint8Array> {
  const unpacked: Uint8Array[] = [];
  const inflater = new Inflate((data) => unpacked.push(data));
  for (let at = 0, lastOutputAt = 0; at < packed.length; at += PACKED_SLICE_BYTES) {
    if (at - lastOutputAt > MAX_IDLE_BYTES) throw damaged("a part cannot be unpacked");
    const slice = packed.subarray(at, at + PACKED_SLICE_BYTES);
    try {
      if (isDeflated) inflater.push(slice, at + PACKED_SLICE_BYTES >= packed.length);
      else unpacked.push(slice);
    } catch (error) {
      throw damaged(messageOf(error));
    }
    if (unpacked.some((data) => data.length > 0)) lastOutputAt = at;
    yield* unpacked.splice(0);
  }
}
