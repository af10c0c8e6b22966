// From a call to its message. All is encoded when the call is made, so the caller may reuse its
// arrays at once.
import { encode } from "@msgpack/msgpack";
import { unsendable } from "./errors.js";
import { METHODS } from "./generated/methods.js";
import type { Method } from "./method.js";
import { Packer } from "./packer.js";

/** Some bytes of a block. It is cheaper to make than a view of them. */
export interface Span {
  readonly block: Uint8Array;
  readonly start: number;
  end: number;
}

/** The pieces of one message, in order. The first has room for the request's id. */
export type Message = Span[];

/** `[0, id, ...`, with an id of 4 bytes. */
const REQUEST_START = Uint8Array.of(0x94, 0, 0xce, 0, 0, 0, 0);
const ID_OFFSET = 3;

/** Undefined while in use, since a getter in the arguments may make a call of its own. */
let idlePacker: Packer | undefined;

function beginPacking(): Packer {
  const out = idlePacker ?? new Packer();
  idlePacker = undefined;
  out.begin();
  return out;
}

function endPacking(out: Packer): Span {
  const span = { block: out.bytes, start: out.start, end: out.end };
  out.trim();
  idlePacker = out;
  return span;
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
function packArguments(out: Packer, method: Method, args?: object, more?: object): void {
  try {
    checkObject(args, method.example);
    checkObject(more, "");
    const mark = out.openMap();
    const size = args ? method.write(out, args, more) : 0;
    out.closeMap(mark, size + (more ? method.write(out, more) : 0));
  } catch (cause) {
    throw unsendable(method.name, cause);
  }
}

function packRequestStart(out: Packer, method: Method, world: Uint8Array | undefined): void {
  out.raw(REQUEST_START);
  out.raw(method.encodedName);
  out.array(world ? 2 : 1);
  if (world) out.raw(world);
}

export function encodeName(world: string): Uint8Array {
  return encode(world, { initialBufferSize: 64 });
}

/** `world` is from `encodeName`, or undefined for a server method. */
export function encodeRequest(
  method: Method,
  world: Uint8Array | undefined,
  args?: object,
  more?: object,
): Message {
  const out = beginPacking();
  packRequestStart(out, method, world);
  packArguments(out, method, args, more);
  return [endPacking(out)];
}

/** Adds an op to those of a batch, and returns them all. */
export function encodeOp(
  ops: Span[] | undefined,
  method: Method,
  args?: object,
  more?: object,
): Span[] {
  const out = beginPacking();
  out.array(2);
  out.raw(method.encodedName);
  packArguments(out, method, args, more);
  const span = endPacking(out);
  if (!ops) return [span];
  const last = ops[ops.length - 1];
  if (last.block === span.block && last.end === span.start) last.end = span.end;
  else ops.push(span);
  return ops;
}

export function encodeBatch(
  world: Uint8Array,
  ops: Span[] = [],
  count: number,
  options: object | undefined,
): Message {
  const out = beginPacking();
  packRequestStart(out, METHODS.batch, world);
  const mark = out.openMap();
  out.closeMap(mark, 1 + (options ? METHODS.batch.write(out, options) : 0));
  out.string("ops");
  out.array(count);
  return ops.length === 1 ? [endPacking(out), ops[0]] : [endPacking(out), ...ops];
}

export function setRequestId([{ block, start }]: Message, id: number): void {
  for (let i = 0; i < 4; i++) block[start + ID_OFFSET + i] = id >>> (24 - 8 * i);
}

export function sizeOf(message: Message): number {
  let size = 0;
  for (const { start, end } of message) size += end - start;
  return size;
}

/** Joins the pieces in `target`, from `at` on. */
export function copyMessage(message: Message, target: Uint8Array, at: number): void {
  for (const { block, start, end } of message) {
    if (end - start > 64) target.set(block.subarray(start, end), at);
    else for (let i = start; i < end; i++) target[at + i - start] = block[i];
    at += end - start;
  }
}
