// What the generated readers of results are made of.
import type { Unpacker } from "./unpacker.js";

export type Reader = (from: Unpacker) => unknown;

export const plain: Reader = (from) => from.value();

function columnLength(from: Unpacker): number {
  const size = from.binary();
  if (size % 4 !== 0) throw new TypeError(`a column has ${size} bytes`);
  return size / 4;
}

export const bytes: Reader = (from) => from.take(from.binary());
export const u32: Reader = (from) => from.fill(new Uint32Array(columnLength(from)));
export const f32: Reader = (from) => from.fill(new Float32Array(columnLength(from)));

export function vec(from: Unpacker): unknown {
  const size = from.bytes[from.at] - 0x90;
  if (size !== 2 && size !== 3) return from.value();
  from.at++;
  if (size === 2) return [from.number(), from.number()];
  return [from.number(), from.number(), from.number()];
}

/** What may stand in place of a record: an array of them, or a plain value such as nil. */
export function notRecord(from: Unpacker, read: Reader): unknown {
  if (!from.atArray()) return from.value();
  const records = new Array<unknown>(from.array());
  for (let i = 0; i < records.length; i++) records[i] = read(from);
  return records;
}
