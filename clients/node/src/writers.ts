// From arguments to bytes. What is not understood is passed on, for the server to refuse.
import { encode, ExtData, ExtensionCodec } from "@msgpack/msgpack";
import { camelCase } from "./names.js";
import type { Packer } from "./packer.js";
import type { Fields } from "./unpacker.js";

type Numbers = ArrayBufferView & ArrayLike<number>;

export type Writer = (out: Packer, value: unknown) => void;
/** Writes the keys and values of `fields`, but for the keys of `except`, and counts them. */
export type EntryWriter = (out: Packer, fields: object, except?: object) => number;

/** Deeper than any server takes. It ends a cycle. */
const MOST_DEPTH = 100;

function writeValue(out: Packer, value: unknown, isData: boolean, depth: number): void {
  if (typeof value === "number") out.number(value);
  else if (typeof value === "boolean") out.boolean(value);
  else if (typeof value === "string") out.string(value);
  else if (value === null || value === undefined) out.nil();
  else if (typeof value === "object") writeObject(out, value, isData, depth + 1);
  else if (typeof value === "bigint" && isData) out.bigint(value);
  else throw new TypeError(`a ${typeof value} cannot be sent${isData ? "" : " here"}`);
}

function writeObject(out: Packer, value: object, isData: boolean, depth: number): void {
  if (depth > MOST_DEPTH) throw new TypeError("the value nests too deep, or holds itself");
  if (Array.isArray(value) || (!isData && ArrayBuffer.isView(value))) {
    const items = value as ArrayLike<unknown>;
    out.array(items.length);
    for (let i = 0; i < items.length; i++) writeValue(out, items[i], isData, depth);
  } else if (ArrayBuffer.isView(value)) out.binary(value);
  else if (isData && value instanceof ArrayBuffer) out.binary(new Uint8Array(value));
  else if (value instanceof Map || value instanceof Set) {
    throw new TypeError("a Map or a Set cannot be sent; give a plain object or an array");
  } else if (value instanceof Date || value instanceof ExtData) {
    const { type, data } = ExtensionCodec.defaultCodec.tryToEncode(value, undefined) as ExtData;
    out.extension(type, data as Uint8Array);
  } else {
    const entries = Object.entries(value).filter((entry) => entry[1] !== undefined);
    out.map(entries.length);
    for (const [key, item] of entries) {
      out.string(key);
      writeValue(out, item, isData, depth);
    }
  }
}

/** A value of the caller's own, in which a typed array stands for its bytes. */
export const raw: Writer = (out, value) => writeValue(out, value, true, 0);

/** Any other value, in which a typed array stands for its numbers. */
export const plain: Writer = (out, value) => {
  if (typeof value === "number") out.number(value);
  else if (!(Array.isArray(value) && out.vec(value))) writeValue(out, value, false, 0);
};

/** Ids of any other type go as numbers, so that the server checks their range. */
export const u32: Writer = (out, value) => {
  if (value instanceof Uint32Array) out.binary(value);
  else if (value instanceof Uint16Array || value instanceof Uint8Array) {
    out.binary(new Uint32Array(value));
  } else plain(out, value);
};

export const f32: Writer = (out, value) => {
  if (value instanceof Float32Array) out.binary(value);
  else if (ArrayBuffer.isView(value)) out.binary(new Float32Array(value as Numbers));
  else plain(out, value);
};

/** Marks a limit, which is left out if it is infinite. */
export const endless: Writer = (out, value) => plain(out, value);

export function each(write: Writer): Writer {
  return (out, value) => {
    if (Array.isArray(value)) {
      out.array(value.length);
      for (const item of value) write(out, item);
    } else plain(out, value);
  };
}

export const rings: Writer = each(f32);

/** `writers` go by the wire's keys, and a caller may spell those either way. */
export function entries(writers: Record<string, Writer> = {}): EntryWriter {
  const keys = new Map<string, { encoded: Uint8Array; write: Writer }>();
  for (const [name, write] of Object.entries(writers)) {
    const key = { encoded: encode(name).slice(), write };
    keys.set(name, key).set(camelCase(name), key);
  }
  return (out, fields, except) => {
    let count = 0;
    for (const given in fields) {
      const value = (fields as Fields)[given];
      if (value === undefined || (except && Object.hasOwn(except, given))) continue;
      const key = keys.get(given);
      if (value === Infinity && key?.write === endless) continue;
      if (key) out.raw(key.encoded);
      else out.string(given);
      (key ? key.write : plain)(out, value);
      count++;
    }
    return count;
  };
}

export function map(writers: Record<string, Writer> = {}): Writer {
  const write = entries(writers);
  return (out, fields) => {
    if (typeof fields === "object" && fields !== null) {
      const mark = out.openMap();
      out.closeMap(mark, write(out, fields));
    } else plain(out, fields);
  };
}

const plainMap = map();

/** Writes a shape as the writer for its `type` does, if there is one. */
export function byType(writers: () => Map<unknown, Writer>): Writer {
  return (out, shape) => (writers().get((shape as Fields | null)?.type) ?? plainMap)(out, shape);
}
