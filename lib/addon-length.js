// Tells whether an addon's file is whole. Linux maps a library into memory without checking its length, so
// loading one that a full disk or a broken download cut short kills the process.

import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** The tables that say where a library's parts lie are all within this many bytes of its start. */
const HEADER_BYTES = 16_384;

/** Whether the file ends before its own header says that it does. @param {string} file */
export function isCutShort(file) {
  const header = Buffer.alloc(HEADER_BYTES);
  const descriptor = openSync(file, "r");
  try {
    return readSync(descriptor, header) < HEADER_BYTES || fstatSync(descriptor).size < statedLength(header);
  } finally {
    closeSync(descriptor);
  }
}

/** Gives 0 for a header that it cannot read, since the system names that fault itself. @param {Buffer} header */
function statedLength(header) {
  const view = new DataView(header.buffer, header.byteOffset, header.length);
  try {
    if (view.getUint32(0) === 0x7f454c46) return elfLength(view);
    if (view.getUint32(0) === 0xcffaedfe) return machOLength(view);
    if (view.getUint16(0) === 0x4d5a) return peLength(view);
  } catch {}
  return 0;
}

/** On Linux and the BSDs, the table of sections comes last. @param {DataView} view */
function elfLength(view) {
  const [is64Bit, isLittleEndian] = [view.getUint8(4) === 2, view.getUint8(5) === 1];
  const start = is64Bit ? Number(view.getBigUint64(40, isLittleEndian)) : view.getUint32(32, isLittleEndian);
  const sizeAt = is64Bit ? 58 : 46;
  return start + view.getUint16(sizeAt, isLittleEndian) * view.getUint16(sizeAt + 2, isLittleEndian);
}

/** On macOS, the file ends with its last segment. @param {DataView} view */
function machOLength(view) {
  const SEGMENT = 0x19;
  let length = 0;
  const commandCount = Math.min(view.getUint32(16, true), HEADER_BYTES);
  for (let command = 0, at = 32; command < commandCount; command++, at += view.getUint32(at + 4, true)) {
    if (view.getUint32(at, true) !== SEGMENT) continue;
    length = Math.max(length, Number(view.getBigUint64(at + 40, true) + view.getBigUint64(at + 48, true)));
  }
  return length;
}

/** On Windows, the file ends with its last section. @param {DataView} view */
function peLength(view) {
  const fileHeader = view.getUint32(60, true);
  const sections = fileHeader + 24 + view.getUint16(fileHeader + 20, true);
  let length = 0;
  for (let section = 0; section < view.getUint16(fileHeader + 6, true); section++) {
    const at = sections + section * 40;
    length = Math.max(length, view.getUint32(at + 16, true) + view.getUint32(at + 20, true));
  }
  return length;
}
