// From the protocol's values to a caller's results. A decoded binary is a view of the whole reply,
// so a result gets a copy.
import { ExtData, ExtensionCodec } from "@msgpack/msgpack";
import { PROTO_KEY } from "./decode.js";
import { camelCase, setField, type Fields } from "./names.js";

export type Reader = (value: unknown) => unknown;

export const asIs: Reader = (value) => value;

/** Any value. An integer that no number holds exactly stays a bigint. */
export const plain: Reader = (value) => {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(plain);
  if (value instanceof Uint8Array) return bytes(value);
  if (value instanceof ExtData) return extension(value.type, bytes(value.data));
  const fields: Fields = {};
  for (const [key, item] of Object.entries(value)) {
    setField(fields, key === PROTO_KEY ? "__proto__" : key, plain(item));
  }
  return fields;
};

function extension(type: number, data: Uint8Array): unknown {
  try {
    return ExtensionCodec.defaultCodec.decode(data, type, undefined);
  } catch {
    // The server keeps any extension in `data`, even a timestamp of the wrong size.
    return new ExtData(type, data);
  }
}

function binary(value: unknown): Uint8Array {
  if (value instanceof Uint8Array) return value;
  throw new TypeError("a column is not binary");
}

export function bytes(value: unknown): Uint8Array<ArrayBuffer> {
  return new Uint8Array(binary(value));
}

function columnLength(value: unknown): number {
  const size = binary(value).length;
  if (size % 4 !== 0) throw new TypeError(`a column has ${size} bytes`);
  return size / 4;
}

// Most of a tick's columns are empty, and V8 makes those far more cheaply with no buffer.
export const u32: Reader = (value) =>
  columnLength(value) === 0 ? new Uint32Array(0) : new Uint32Array(bytes(value).buffer);
export const f32: Reader = (value) =>
  columnLength(value) === 0 ? new Float32Array(0) : new Float32Array(bytes(value).buffer);

/** For a key that is a column in only some of the records that share a reader. */
export function ifBinary(column: Reader): Reader {
  return (value) => (value instanceof Uint8Array ? column(value) : plain(value));
}

/**
 * Reads a record, an array of them, or nil. `readers` has the keys that need reading or another
 * spelling. A record with none of them, as most hits and slides are, is the result as it stands.
 */
export function record(readers: Record<string, Reader>): Reader {
  const listed = Object.keys(readers);
  const keys = new Map(listed.map((key) => [key, { name: camelCase(key), read: readers[key] }]));
  function rebuild(wire: Fields): Fields {
    const result: Fields = {};
    for (const spelling in wire) {
      const key = keys.get(spelling);
      if (key) result[key.name] = key.read(wire[spelling]);
      else setField(result, camelCase(spelling), plain(wire[spelling]));
    }
    return result;
  }
  return function read(value): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(read);
    for (const key of listed) if (key in value) return rebuild(value as Fields);
    return value;
  };
}
