// From arguments to bytes. All is encoded when the call is made, so the caller may reuse its arrays
// at once. A column is copied once, straight into the message.
import { Encoder, ExtensionCodec } from "@msgpack/msgpack";
import { METHODS } from "./generated/methods.js";
import type { Method } from "./method.js";

/** The pieces of one message, in order. The first has room for the request's id. */
export type Message = [Buffer, ...Uint8Array[]];

const FIXMAP = 0x80;
const FIXMAP_LIMIT = 15;
const FIXARRAY = 0x90;
const BIN32 = 0xc6;
const UINT32 = 0xce;
const ARRAY32 = 0xdd;
const ID_OFFSET = 3;
const REQUEST_START = Uint8Array.of(FIXARRAY + 4, 0, UINT32, 0, 0, 0, 0);
const ONE_FOLLOWS = Uint8Array.of(FIXARRAY + 1);
const TWO_FOLLOW = Uint8Array.of(FIXARRAY + 2);
const LARGEST_KEPT_BUFFER = 1 << 20;

// Left to itself, the encoder writes a Map or a Set as an empty map.
const extensionCodec = new ExtensionCodec();
extensionCodec.register({
  type: 0,
  encode(value) {
    if (!(value instanceof Map || value instanceof Set)) return null;
    throw new TypeError("a Map or a Set cannot be sent; give a plain object or an array");
  },
  decode: () => undefined,
});

const newEncoder = () => new Encoder({ ignoreUndefined: true, extensionCodec });
let encoder = newEncoder();

/** The bytes last only until the next call. */
function encodeBriefly(value: unknown): Uint8Array {
  const encoded = encoder.encodeSharedRef(value);
  if (encoded.length > LARGEST_KEPT_BUFFER) encoder = newEncoder();
  return encoded;
}

function keyAndSize(key: string, type: number, size: number): Buffer {
  const name = encodeBriefly(key);
  const head = Buffer.allocUnsafe(name.length + 5);
  head.set(name);
  head[name.length] = type;
  head.writeUInt32BE(size, name.length + 1);
  return head;
}

/** Joins `start` and a map of `args`, whose header also counts `more` entries yet to come. */
function encodeAfter(start: Uint8Array[], method: Method, args: object, more = 0): Buffer {
  const wire = method.write(args);
  const keys = Object.keys(wire);
  const columns: Uint8Array[] = [];
  // Columns go around the encoder and its buffer. That takes a header that can be added to in place.
  for (const key of keys.length + more <= FIXMAP_LIMIT ? keys : []) {
    const value = wire[key];
    if (!ArrayBuffer.isView(value)) continue;
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    columns.push(keyAndSize(key, BIN32, bytes.length), bytes);
    wire[key] = undefined;
  }
  const map = encodeBriefly(wire);
  if (columns.length + more > 0) map[0] = FIXMAP + keys.length + more;
  return Buffer.concat([...start, map, ...columns]);
}

function requestStart(method: Method, world: Uint8Array | undefined): Uint8Array[] {
  const { encodedName } = method;
  return world
    ? [REQUEST_START, encodedName, TWO_FOLLOW, world]
    : [REQUEST_START, encodedName, ONE_FOLLOWS];
}

export function encodeName(world: string): Uint8Array {
  return encodeBriefly(world).slice();
}

/** `world` is from `encodeName`, or undefined for a server method. */
export function encodeRequest(method: Method, world: Uint8Array | undefined, args = {}): Message {
  return [encodeAfter(requestStart(method, world), method, args)];
}

export function encodeOp(method: Method, args = {}): Uint8Array {
  return encodeAfter([TWO_FOLLOW, method.encodedName], method, args);
}

export function encodeBatch(world: Uint8Array, ops: Uint8Array[], options: object): Message {
  const start = encodeAfter(requestStart(METHODS.batch, world), METHODS.batch, options, 1);
  return [start, keyAndSize("ops", ARRAY32, ops.length), ...ops];
}

export function setRequestId(message: Message, id: number): void {
  message[0].writeUInt32BE(id, ID_OFFSET);
}
