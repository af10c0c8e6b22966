// From a call to its message. All is encoded when the call is made, so the caller may reuse its
// arrays at once.
import { Encoder, ExtData } from "@msgpack/msgpack";
import { MOST_DEPTH } from "./arguments.js";
import { unsendable } from "./errors.js";
import { METHODS } from "./generated/methods.js";
import type { Method } from "./method.js";
import type { Fields } from "./names.js";

/** Some bytes of a block, and those that follow. It is cheaper to make than a view of them. */
export class Span {
  next: Span | undefined;

  constructor(
    readonly block: Uint8Array,
    readonly start: number,
    public end: number,
  ) {}
}

export class Message {
  constructor(
    /** It keeps this when it is sent again. */
    readonly id: number,
    readonly first: Span,
  ) {}
}

const REQUEST = 0;
/** Ids stay small integers to V8. Answers come in order, so an id need not be unique. */
const ID_MASK = 2 ** 30 - 1;
const BLOCK_SIZE = 32 << 10;
const LARGEST_KEPT_BUFFER = 1 << 20;

/** arguments.ts has made each date an extension, so no array or map need be tried as one. */
const extensionCodec = {
  tryToEncode: (value: unknown) => (value instanceof ExtData ? value : null),
  decode: () => null,
};
const newEncoder = () =>
  new Encoder({ useBigInt64: true, extensionCodec, maxDepth: 2 * MOST_DEPTH });

let encoder = newEncoder();
let lastId = 0;
/** Small values lie one after another in a block, which lives as long as any of them does. */
let block = new Uint8Array(BLOCK_SIZE);
let used = 0;

/** Gives `last`, made longer, if the bytes can lie right behind it. */
function encode(value: unknown, last?: Span): Span {
  const bytes = encoder.encodeSharedRef(value);
  const size = bytes.length;
  if (size > BLOCK_SIZE / 2) {
    if (size <= LARGEST_KEPT_BUFFER) return new Span(bytes.slice(), 0, size);
    encoder = newEncoder();
    return new Span(bytes, 0, size);
  }
  if (used + size > BLOCK_SIZE) [block, used] = [new Uint8Array(BLOCK_SIZE), 0];
  block.set(bytes, used);
  const start = used;
  used += size;
  if (last?.block !== block || last.end !== start) return new Span(block, start, used);
  last.end = used;
  return last;
}

/** For callers whom no compiler has checked. An array would give keys such as "0". */
function checkObject(given: unknown, example: string): void {
  if (given === undefined) return;
  const isList = Array.isArray(given) || ArrayBuffer.isView(given);
  if (typeof given === "object" && !isList) return;
  const wanted = example ? `an object such as ${example}` : "an object of options";
  throw new TypeError(`expected ${wanted}, got ${isList ? "an array" : `a ${typeof given}`}`);
}

/** One map of `args` and `more`, of which the second prevails. */
function wireArguments(method: Method, args?: object, more?: object): Fields {
  try {
    checkObject(args, method.example);
    checkObject(more, "");
    const wire = args ? method.convert({}, args) : {};
    return more ? method.convert(wire, more) : wire;
  } catch (cause) {
    throw unsendable(method.name, cause);
  }
}

const nextId = () => (lastId = (lastId + 1) & ID_MASK);

/** `world` is undefined for a server method. */
export function encodeRequest(
  method: Method,
  world: string | undefined,
  args?: object,
  more?: object,
): Message {
  const wire = wireArguments(method, args, more);
  const id = nextId();
  const params = world === undefined ? [wire] : [world, wire];
  return new Message(id, encode([REQUEST, id, method.name, params]));
}

/** Adds an op behind the `last` span of a batch, and returns the span that is then the last. */
export function encodeOp(
  last: Span | undefined,
  method: Method,
  args?: object,
  more?: object,
): Span {
  const span = encode([method.name, wireArguments(method, args, more)], last);
  if (last && last !== span) last.next = span;
  return span;
}

export function encodeBatch(
  world: string,
  ops: Span | undefined,
  count: number,
  options: object | undefined,
): Message {
  const wire = wireArguments(METHODS.batch, options);
  wire.compact = true;
  // The request ends with a nil, of one byte, for each op. The encoded ops take their place.
  const nils = [];
  while (nils.length < count) nils.push(null);
  wire.ops = nils;
  const id = nextId();
  const head = encode([REQUEST, id, METHODS.batch.name, [world, wire]]);
  head.end -= count;
  head.next = ops;
  return new Message(id, head);
}

export function sizeOf(first: Span): number {
  let size = 0;
  for (let span: Span | undefined = first; span; span = span.next) size += span.end - span.start;
  return size;
}

/** Joins the spans in `target`, from `at` on, and returns where they end. */
export function copySpans(first: Span, target: Uint8Array, at: number): number {
  for (let span: Span | undefined = first; span; span = span.next) {
    const { block, start, end } = span;
    if (end - start > 64) target.set(block.subarray(start, end), at);
    else for (let i = start; i < end; i++) target[at + i - start] = block[i];
    at += end - start;
  }
  return at;
}
