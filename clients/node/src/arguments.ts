// From a caller's arguments to the protocol's values. These are encoded at once, so they may share
// the caller's arrays. What is not understood is passed on, for the server to refuse.
import { ExtData, ExtensionCodec } from "@msgpack/msgpack";
import { camelCase, setField, type Fields } from "./names.js";

type Numbers = ArrayBufferView & ArrayLike<number>;

export type Converter = (value: unknown) => unknown;
/** Adds the keys and values of `given` to `wire`, and returns that. */
export type EntryConverter = (wire: Fields, given: object) => Fields;

/** Deeper than any server takes. It ends a cycle. */
export const MOST_DEPTH = 100;

function convert(value: unknown, isData: boolean, depth: number): unknown {
  if (typeof value === "number") return isData ? storedNumber(value) : value;
  if (value === null || value === undefined) return null;
  if (typeof value === "boolean" || typeof value === "string") return value;
  if (typeof value === "object") return convertObject(value, isData, depth + 1);
  if (typeof value === "bigint" && isData) return storedBigint(value);
  throw new TypeError(`a ${typeof value} cannot be sent${isData ? "" : " here"}`);
}

/** The encoder takes a number past 32 bits for a float, which is how other clients would see it. */
function storedNumber(value: number): number | bigint {
  const isWide = Number.isSafeInteger(value) && (value < -(2 ** 31) || value >= 2 ** 32);
  return isWide ? BigInt(value) : value;
}

/** The encoder would keep the low 64 bits of any. */
function storedBigint(value: bigint): number | bigint {
  if (value < -(2n ** 63n) || value >= 2n ** 64n) {
    throw new TypeError(`${value} does not fit in 64 bits`);
  }
  return Number.isSafeInteger(Number(value)) ? storedNumber(Number(value)) : value;
}

function convertObject(value: object, isData: boolean, depth: number): unknown {
  if (depth > MOST_DEPTH) throw new TypeError("the value nests too deep, or holds itself");
  if (Array.isArray(value)) return value.map((item) => convert(item, isData, depth));
  if (ArrayBuffer.isView(value)) return isData ? value : numbersOf(value);
  if (isData && value instanceof ArrayBuffer) return new Uint8Array(value);
  if (value instanceof Map || value instanceof Set) {
    throw new TypeError("a Map or a Set cannot be sent; give a plain object or an array");
  }
  if (value instanceof Date || value instanceof ExtData) {
    return ExtensionCodec.defaultCodec.tryToEncode(value, undefined);
  }
  const fields: Fields = {};
  for (const [key, item] of Object.entries(value)) {
    if (item !== undefined) setField(fields, key, convert(item, isData, depth));
  }
  return fields;
}

function numbersOf(view: ArrayBufferView): unknown[] {
  if (view instanceof DataView) throw new TypeError("a DataView can only be a column, or data");
  const numbers = new Array<unknown>((view as Numbers).length);
  for (let i = 0; i < numbers.length; i++) numbers[i] = plain((view as Numbers)[i]);
  return numbers;
}

/**
 * A copy of two or three numbers, or undefined for any other array. It starts as nulls so that V8
 * stores it like the other arrays in a request: the encoder's loop is slow if it meets two kinds.
 */
function vecOf(items: unknown[]): unknown[] | undefined {
  const vec: unknown[] | undefined =
    items.length === 2 ? [null, null] : items.length === 3 ? [null, null, null] : undefined;
  for (let i = 0; vec && i < vec.length; i++) {
    if (typeof (vec[i] = items[i]) !== "number") return undefined;
  }
  return vec;
}

/** A value of the caller's own, in which a typed array stands for its bytes. */
export const raw: Converter = (value) => convert(value, true, 0);

/** Any other value, in which a typed array stands for its numbers. */
export const plain: Converter = (value) => {
  if (typeof value === "number") return value;
  return (Array.isArray(value) ? vecOf(value) : undefined) ?? convert(value, false, 0);
};

/** Ids of any other type go as numbers, so that the server checks their range. */
export const u32: Converter = (value) => {
  if (value instanceof Uint32Array || value instanceof DataView) return value;
  if (value instanceof Uint16Array || value instanceof Uint8Array) return new Uint32Array(value);
  return plain(value);
};

export const f32: Converter = (value) => {
  if (value instanceof Float32Array || value instanceof DataView) return value;
  return ArrayBuffer.isView(value) ? new Float32Array(value as Numbers) : plain(value);
};

/** Marks a limit, which is left out if it is infinite. */
export const endless: Converter = (value) => plain(value);

export function each(item: Converter): Converter {
  return (value) => (Array.isArray(value) ? value.map(item) : plain(value));
}

export const rings: Converter = each(f32);

/** `converters` go by the wire's keys, and a caller may spell those either way. */
export function entries(converters: Record<string, Converter> = {}): EntryConverter {
  const keys = new Map<string, { name: string; converter: Converter }>();
  for (const [name, converter] of Object.entries(converters)) {
    keys.set(name, { name, converter }).set(camelCase(name), { name, converter });
  }
  return (wire, given) => {
    for (const spelling in given) {
      const value = (given as Fields)[spelling];
      if (value === undefined) continue;
      const key = keys.get(spelling);
      if (!key) setField(wire, spelling, plain(value));
      else if (value !== Infinity || key.converter !== endless) {
        wire[key.name] = key.converter(value);
      }
    }
    return wire;
  };
}

export function map(converters: Record<string, Converter> = {}): Converter {
  const add = entries(converters);
  return (given) => (typeof given === "object" && given !== null ? add({}, given) : plain(given));
}

const plainMap = map();

/** Converts a shape as the converter for its `type` does, if there is one. */
export function byType(converters: () => Map<unknown, Converter>): Converter {
  return (shape) => (converters().get((shape as Fields | null)?.type) ?? plainMap)(shape);
}
