// From decoded replies to results. The bytes in a decoded reply lie in the connection's buffer,
// which the next read overwrites, so a reader copies whatever it keeps.
import { ExtData } from "@msgpack/msgpack";

export type Reader = (value: unknown) => unknown;
type Fields = Record<string, unknown>;

export const plain: Reader = (value) => value;

/** The copy also aligns a column, which may start at any byte of a reply. */
function copyOf(value: unknown): ArrayBufferLike {
  if (!(value instanceof Uint8Array)) throw new TypeError("a column is not binary");
  return value.buffer.slice(value.byteOffset, value.byteOffset + value.length);
}

export const bytes: Reader = (value) => new Uint8Array(copyOf(value));
export const u32: Reader = (value) => new Uint32Array(copyOf(value));
export const f32: Reader = (value) => new Float32Array(copyOf(value));

/** Any value, unchanged but for having bytes of its own. */
export function detached(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Uint8Array) return bytes(value);
  if (value instanceof ExtData) return new ExtData(value.type, bytes(value.data) as Uint8Array);
  for (const key of Object.keys(value)) (value as Fields)[key] = detached((value as Fields)[key]);
  return value;
}

const camelNames = new Map<string, string>();

export function camelCase(key: string): string {
  if (!key.includes("_")) return key;
  let name = camelNames.get(key);
  if (name === undefined) {
    name = key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    if (camelNames.size < 256) camelNames.set(key, name);
  }
  return name;
}

/** Reads a map, or nil, or an array of maps. `readers` go by the wire's keys. */
export function record(readers: Partial<Record<string, Reader>> = {}): Reader {
  const read: Reader = (value) => {
    if (value === null) return null;
    if (Array.isArray(value)) return value.map(read);
    const result: Fields = {};
    for (const key in value as Fields) {
      result[camelCase(key)] = (readers[key] ?? plain)((value as Fields)[key]);
    }
    return result;
  };
  return read;
}

const plainRecord = record();

/** Reads a shape as the reader for its `type` does, if there is one. */
export function byType(readers: () => Map<unknown, Reader>): Reader {
  return (shape) => (readers().get((shape as Fields).type) ?? plainRecord)(shape);
}
