// From arguments to the values that MessagePack encodes. What is not understood is passed on, for
// the server to refuse.
import { camelCase } from "./results.js";

type Fields = Record<string, unknown>;
type Numbers = ArrayBufferView & ArrayLike<number>;

/** Returns undefined to have the key left out. */
export type Writer = (value: unknown) => unknown;
export type MapWriter = (value: unknown) => Fields;

export const raw: Writer = (value) => value;

/** MessagePack would take a typed array for its bytes, which only a column may be. */
export function plain(value: unknown): unknown {
  if (typeof value !== "object") return value;
  if (ArrayBuffer.isView(value)) return Array.from(value as Numbers);
  const nested = Array.isArray(value) && typeof value[0] === "object";
  return nested ? value.map(plain) : value;
}

/** Ids of any other type go as numbers, so that the server checks their range. */
export const u32: Writer = (value) => {
  if (value instanceof Uint32Array) return value;
  const isNarrow = value instanceof Uint16Array || value instanceof Uint8Array;
  return isNarrow ? new Uint32Array(value) : plain(value);
};

export const f32: Writer = (value) => {
  if (value instanceof Float32Array) return value;
  return ArrayBuffer.isView(value) ? new Float32Array(value as Numbers) : plain(value);
};

/** A limit that is infinite is left out. */
export const endless: Writer = (value) => (value === Infinity ? undefined : value);

export function each(write: Writer): Writer {
  return (value) => (Array.isArray(value) ? value.map(write) : value);
}

export const rings: Writer = each(f32);

/** `writers` go by the wire's keys, and a caller may spell those either way. */
export function map(writers: Record<string, Writer> = {}): MapWriter {
  const keys = new Map<string, { name: string; write: Writer }>();
  for (const [name, write] of Object.entries(writers)) {
    keys.set(name, { name, write }).set(camelCase(name), { name, write });
  }
  return (fields) => {
    const wire: Fields = {};
    for (const given in fields as Fields) {
      const key = keys.get(given);
      const value = (key ? key.write : plain)((fields as Fields)[given]);
      if (value !== undefined) wire[key ? key.name : given] = value;
    }
    return wire;
  };
}

const plainMap = map();

/** Writes a shape as the writer for its `type` does, if there is one. */
export function byType(writers: () => Map<unknown, Writer>): Writer {
  return (shape) => {
    if (typeof shape !== "object" || shape === null) return shape;
    return (writers().get((shape as Fields).type) ?? plainMap)(shape);
  };
}
