// Reads MessagePack. Replies come in it, and so does a body's `data`, which may hold any value.

/** @typedef {{ bytes: Uint8Array, view: DataView, at: number }} Cursor */

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * A `bin` or an extension comes back as a copy, so that a typed array can be laid over it.
 * @param {ArrayBuffer} buffer
 * @returns {unknown}
 */
export function decode(buffer) {
  return readValue({ bytes: new Uint8Array(buffer), view: new DataView(buffer), at: 0 });
}

/**
 * Steps over some bytes, and returns where they begin.
 * @param {Cursor} cursor
 * @param {number} size
 */
function take(cursor, size) {
  cursor.at += size;
  return cursor.at - size;
}

/**
 * @param {Cursor} cursor
 * @param {number} size
 */
function readBytes(cursor, size) {
  return cursor.bytes.slice(take(cursor, size), cursor.at);
}

/**
 * @param {Cursor} cursor
 * @param {number} size
 * @param {boolean} signed
 */
function readInteger(cursor, size, signed) {
  const bits = readBytes(cursor, size).reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  const value = signed ? BigInt.asIntN(8 * size, bits) : bits;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/**
 * @param {Cursor} cursor
 * @param {number} power The length takes 2 to this power bytes.
 */
function readLength(cursor, power) {
  return Number(readInteger(cursor, 1 << power, false));
}

/**
 * @param {Cursor} cursor
 * @param {number} length
 * @returns {unknown[]}
 */
function readArray(cursor, length) {
  return Array.from({ length }, () => readValue(cursor));
}

/**
 * @param {Cursor} cursor
 * @param {number} length
 */
function readMap(cursor, length) {
  /** @type {Record<string, unknown>} */
  const map = Object.create(null);
  for (let i = 0; i < length; i++) {
    const key = readValue(cursor);
    map[typeof key === "string" ? key : describe(key)] = readValue(cursor);
  }
  return map;
}

/**
 * @param {Cursor} cursor
 * @returns {unknown}
 */
function readValue(cursor) {
  const tag = cursor.view.getUint8(take(cursor, 1));
  if (tag < 0x80) return tag;
  if (tag < 0x90) return readMap(cursor, tag - 0x80);
  if (tag < 0xa0) return readArray(cursor, tag - 0x90);
  if (tag < 0xc0) return utf8.decode(readBytes(cursor, tag - 0xa0));
  if (tag < 0xc2) return null;
  if (tag < 0xc4) return tag === 0xc3;
  if (tag < 0xc7) return readBytes(cursor, readLength(cursor, tag - 0xc4));
  if (tag < 0xca) return readBytes(cursor, 1 + readLength(cursor, tag - 0xc7));
  if (tag === 0xca) return cursor.view.getFloat32(take(cursor, 4));
  if (tag === 0xcb) return cursor.view.getFloat64(take(cursor, 8));
  if (tag < 0xd4) return readInteger(cursor, 1 << (tag & 3), tag >= 0xd0);
  if (tag < 0xd9) return readBytes(cursor, 1 + (1 << (tag - 0xd4)));
  if (tag < 0xdc) return utf8.decode(readBytes(cursor, readLength(cursor, tag - 0xd9)));
  if (tag < 0xde) return readArray(cursor, readLength(cursor, tag - 0xdb));
  if (tag < 0xe0) return readMap(cursor, readLength(cursor, tag - 0xdd));
  return tag - 0x100;
}

/**
 * A decoded value as a line of text.
 * @param {unknown} value
 * @returns {string}
 */
export function describe(value) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number" && !Number.isInteger(value)) return `${+value.toPrecision(6)}`;
  if (value === null || typeof value !== "object") return String(value);
  if (value instanceof Uint8Array) return `<${value.length} bytes>`;
  if (Array.isArray(value)) return `[${value.map(describe).join(", ")}]`;
  const entries = Object.entries(value).map(([key, item]) => `${key}: ${describe(item)}`);
  return `{${entries.join(", ")}}`;
}
