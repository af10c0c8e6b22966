// Reads a whole message's values one by one, so that bytes become results with no objects in
// between. The bytes are soon overwritten, so no value that it gives refers to them.
import { ExtData, ExtensionCodec } from "@msgpack/msgpack";
import { camelCase } from "./names.js";

export type Fields = Record<string, unknown>;

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** The keys of results that were seen so far, by a hash of their bytes. */
const knownNames = Array.from({ length: 256 }, (): { bytes: Uint8Array; name: string }[] => []);
const MOST_NAMES_A_HASH = 8;

/** Assigning to `__proto__` would set the object's prototype. */
export function setField(fields: Fields, key: string, value: unknown): void {
  if (key !== "__proto__") fields[key] = value;
  else {
    const property = { value, writable: true, enumerable: true, configurable: true };
    Object.defineProperty(fields, key, property);
  }
}

export class Unpacker {
  readonly bytes: Uint8Array;
  /** Where the next value starts. */
  at = 0;
  readonly #view: DataView;

  constructor(memory: ArrayBufferLike) {
    this.bytes = new Uint8Array(memory);
    this.#view = new DataView(memory);
  }

  atMap(): boolean {
    const tag = this.bytes[this.at];
    return tag >> 4 === 8 || tag === 0xde || tag === 0xdf;
  }

  atArray(): boolean {
    const tag = this.bytes[this.at];
    return tag >> 4 === 9 || tag === 0xdc || tag === 0xdd;
  }

  atBinary(): boolean {
    const tag = this.bytes[this.at];
    return tag >= 0xc4 && tag <= 0xc6;
  }

  /** Passes over a nil, if that is next. */
  nil(): boolean {
    if (this.bytes[this.at] !== 0xc0) return false;
    this.at++;
    return true;
  }

  /** An unsigned number of 1, 2 or 4 bytes, for an `order` of 0, 1 or 2. */
  #unsigned(order: number): number {
    const { at } = this;
    this.at += 1 << order;
    if (order === 0) return this.bytes[at];
    return order === 1 ? this.#view.getUint16(at) : this.#view.getUint32(at);
  }

  /** Enters a map, and returns its size. */
  map(): number {
    if (!this.atMap()) throw new TypeError("a map is missing");
    const tag = this.bytes[this.at++];
    return tag < 0x90 ? tag - 0x80 : this.#unsigned(tag - 0xdd);
  }

  /** Enters an array, and returns its size. */
  array(): number {
    if (!this.atArray()) throw new TypeError("an array is missing");
    const tag = this.bytes[this.at++];
    return tag < 0xa0 ? tag - 0x90 : this.#unsigned(tag - 0xdb);
  }

  /** Enters a binary, and returns its size. */
  binary(): number {
    if (!this.atBinary()) throw new TypeError("a column is not binary");
    return this.#unsigned(this.bytes[this.at++] - 0xc4);
  }

  /** Copies the next bytes. */
  take(size: number): Uint8Array {
    return this.bytes.slice(this.at, (this.at += size));
  }

  /** Likewise, into a column. */
  fill<Column extends Uint32Array | Float32Array>(column: Column): Column {
    const { at } = this;
    this.at += column.byteLength;
    // V8 keeps a small typed array in its heap, which is far cheaper, until `buffer` is asked for.
    if (column.length > 16) new Uint8Array(column.buffer).set(this.bytes.subarray(at, this.at));
    else if (column instanceof Uint32Array) {
      for (let i = 0; i < column.length; i++) column[i] = this.#view.getUint32(at + 4 * i, true);
    } else {
      for (let i = 0; i < column.length; i++) column[i] = this.#view.getFloat32(at + 4 * i, true);
    }
    return column;
  }

  /** A key of a result, in camelCase. */
  name(): string {
    const { bytes } = this;
    const start = this.at + 1;
    const size = bytes[start - 1] - 0xa0;
    if (!(size > 0 && size < 32)) return camelCase(String(this.value()));
    this.at = start + size;
    const known = knownNames[(size * 37 + bytes[start] * 11 + bytes[start + size - 1]) & 0xff];
    for (let entry = 0; entry < known.length; entry++) {
      const other = known[entry].bytes;
      if (other.length !== size) continue;
      let same = 0;
      while (same < size && other[same] === bytes[start + same]) same++;
      if (same === size) return known[entry].name;
    }
    const spelling = bytes.slice(start, this.at);
    // As an object's key the string is interned, and then compares with a literal at once.
    const [name] = Object.keys({ [camelCase(utf8.decode(spelling))]: 0 });
    if (known.length < MOST_NAMES_A_HASH) known.push({ bytes: spelling, name });
    return name;
  }

  /** As `value`, but quick for a number. */
  number(): unknown {
    const { at } = this;
    const tag = this.bytes[at];
    if (tag < 0x80) {
      this.at = at + 1;
      return tag;
    }
    if (tag !== 0xca) return this.value();
    this.at = at + 5;
    return this.#view.getFloat32(at + 1);
  }

  /** Any value. An integer that no number holds exactly is a bigint. */
  value(): unknown {
    const tag = this.bytes[this.at];
    if (this.atArray()) return this.#items();
    if (this.atMap()) return this.#fields();
    if (this.atBinary()) return this.take(this.binary());
    const at = ++this.at;
    if (tag < 0x80) return tag;
    if (tag >= 0xe0) return tag - 0x100;
    if (tag < 0xc0) return this.#string(tag - 0xa0);
    if (tag === 0xc0) return null;
    if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
    if (tag >= 0xcc && tag <= 0xce) return this.#unsigned(tag - 0xcc);
    if (tag >= 0xd9) return this.#string(this.#unsigned(tag - 0xd9));
    if (tag >= 0xd4) return this.#extension(1 << (tag - 0xd4));
    if (tag >= 0xd0 && tag <= 0xd2) {
      const spare = 32 - (8 << (tag - 0xd0));
      return (this.#unsigned(tag - 0xd0) << spare) >> spare;
    }
    if (tag === 0xc1) throw new TypeError("the byte 0xc1 is not MessagePack");
    if (tag <= 0xc9) return this.#extension(this.#unsigned(tag - 0xc7));
    this.at += tag === 0xca ? 4 : 8;
    if (tag === 0xca) return this.#view.getFloat32(at);
    if (tag === 0xcb) return this.#view.getFloat64(at);
    const integer = tag === 0xcf ? this.#view.getBigUint64(at) : this.#view.getBigInt64(at);
    return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
  }

  #string(size: number): string {
    return utf8.decode(this.bytes.subarray(this.at, (this.at += size)));
  }

  #extension(size: number): unknown {
    const type = this.#view.getInt8(this.at++);
    const data = this.take(size);
    try {
      return ExtensionCodec.defaultCodec.decode(data, type, undefined);
    } catch {
      // The server keeps any extension in `data`, even a timestamp of the wrong size.
      return new ExtData(type, data);
    }
  }

  #items(): unknown[] {
    const items = [];
    for (let left = this.array(); left > 0; left--) items.push(this.value());
    return items;
  }

  #fields(): Fields {
    const fields: Fields = {};
    for (let left = this.map(); left > 0; left--) {
      const key = this.value();
      // A map as a key may have a `toString` of its own, which is no function.
      setField(fields, isScalar(key) ? String(key) : JSON.stringify(key, digits), this.value());
    }
    return fields;
  }
}

const isScalar = (value: unknown) => typeof value !== "object" || value === null;
const digits = (_: string, value: unknown) => (typeof value === "bigint" ? String(value) : value);
