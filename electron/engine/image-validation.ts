import { crc32 } from "node:zlib";
import { imageSize } from "image-size";
import type { Attachment } from "#shared/timeline.ts";

const truncated = "the file is truncated";

/** Each returns what is wrong with the data behind a valid header. No pixel is decoded: that would block the engine. */
const formats: Record<string, { mime: Attachment["mime"]; findDamage(bytes: Buffer): string | undefined }> = {
  png: { mime: "image/png", findDamage: findPngDamage },
  jpg: { mime: "image/jpeg", findDamage: findJpegDamage },
  gif: { mime: "image/gif", findDamage: (bytes) => (bytes.includes("\0;", -1024) ? undefined : truncated) },
  webp: {
    mime: "image/webp",
    findDamage: (bytes) => (bytes.readUInt32LE(4) + 8 > bytes.length ? truncated : undefined),
  },
};

/** Returns the MIME type by content, which may differ from the one that `name` implies. Throws for a corrupt image. */
export function validateImage(name: string, bytes: Buffer): Attachment["mime"] {
  const header = readHeader(bytes);
  const format = formats[header?.type ?? ""];
  if (!header || !format) throw new Error(`${name} cannot be attached: it has no valid PNG, JPEG, GIF or WebP header.`);
  const damage = header.width > 0 && header.height > 0 ? format.findDamage(bytes) : "its width or height is 0";
  if (damage) throw new Error(`${name} is corrupt and cannot be attached: ${damage}.`);
  return format.mime;
}

function readHeader(bytes: Buffer): ReturnType<typeof imageSize> | undefined {
  try {
    return imageSize(bytes);
  } catch {
    return undefined;
  }
}

function findPngDamage(bytes: Buffer): string | undefined {
  let hasPixels = false;
  // A chunk is its length, its type, its data, and a CRC of the type and the data.
  for (let offset = 8; offset + 12 <= bytes.length;) {
    const dataEnd = offset + 8 + bytes.readUInt32BE(offset);
    if (dataEnd + 4 > bytes.length) break;
    if (crc32(bytes.subarray(offset + 4, dataEnd)) !== bytes.readUInt32BE(dataEnd))
      return `the chunk at byte ${offset} fails its checksum`;
    const type = bytes.toString("latin1", offset + 4, offset + 8);
    if (type === "IEND") return hasPixels ? undefined : "it has no pixel data";
    hasPixels ||= type === "IDAT";
    offset = dataEnd + 4;
  }
  return truncated;
}

function findJpegDamage(bytes: Buffer): string | undefined {
  const startOfScan = 0xda;
  let offset = 2;
  // The segments before the scan are skipped, because an embedded thumbnail has an end marker of its own.
  while (offset + 4 <= bytes.length && bytes[offset] === 0xff && bytes[offset + 1] !== startOfScan)
    offset += bytes[offset + 1] === 0xff ? 1 : 2 + bytes.readUInt16BE(offset + 2);
  return bytes.includes(Buffer.of(0xff, 0xd9), offset) ? undefined : truncated;
}
