// The MessagePack decoder's settings. No body's `data` may make it throw, since that would cost
// the whole reply, and the connection. results.ts finishes what it leaves.
import { Decoder, ExtData } from "@msgpack/msgpack";
import { RESULT_KEYS } from "./generated/keys.js";

/** Stands for `__proto__`, which the decoder refuses. No UTF-8 gives a lone surrogate. */
export const PROTO_KEY = "\ud800__proto__";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

const slotOf = (size: number, first: number) => (size * 32 + first) & 0xff;
const resultKeys = Array.from({ length: 256 }, (_, slot) =>
  RESULT_KEYS.filter((key) => slotOf(key.length, key.charCodeAt(0)) === slot),
);

/** The protocol's own keys are found without making a string. */
function keyAt(bytes: Uint8Array, start: number, size: number): string {
  const candidates = resultKeys[slotOf(size, bytes[start])];
  for (let i = 0; i < candidates.length; i++) {
    const key = candidates[i];
    if (key.length !== size) continue;
    let same = 0;
    while (same < size && key.charCodeAt(same) === bytes[start + same]) same++;
    if (same === size) return key;
  }
  const key = utf8.decode(bytes.subarray(start, start + size));
  return key === "__proto__" ? PROTO_KEY : key;
}

const digits = (_: string, value: unknown) => (typeof value === "bigint" ? String(value) : value);

function keyText(key: unknown): string {
  if (typeof key === "string") return key;
  // A map as a key may have a `toString` of its own, which is no function.
  return typeof key === "bigint" || typeof key === "number"
    ? `${key}`
    : JSON.stringify(key, digits);
}

const keyDecoder = { canBeCached: (size: number) => size > 0, decode: keyAt };
const extensionCodec = {
  tryToEncode: () => null,
  decode: (data: Uint8Array, type: number) => new ExtData(type, data),
};

export function newDecoder(): Decoder {
  return new Decoder({ useBigInt64: true, keyDecoder, mapKeyConverter: keyText, extensionCodec });
}
