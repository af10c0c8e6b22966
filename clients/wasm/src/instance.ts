// One instance of the WebAssembly module: requests go into its memory, and replies are read there.
import { newDecoder } from "../../node/src/decode.js";
import { copySpans, sizeOf, Span, type Message } from "../../node/src/encode.js";
import { CaromError, errorFromWire } from "../../node/src/errors.js";
import type { Reader } from "../../node/src/results.js";
import { BINARY } from "./binary.js";

/** See engine.c. Addresses and sizes come as signed numbers. */
interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  engine_start(): number;
  engine_reserve(size: number): number;
  engine_answer(size: number, compact: boolean): number;
  engine_reply(): number;
  engine_trim(): void;
}

const LARGEST_KEPT_MESSAGE = 1 << 20;
const NOTIFICATION = 2;

/** The C library's snprintf brings these in, for a stderr that nothing writes to. */
const refuse = () => WASI_BAD_DESCRIPTOR;
const WASI_BAD_DESCRIPTOR = 8;
const IMPORTS = { wasi_snapshot_preview1: { fd_close: refuse, fd_seek: refuse, fd_write: refuse } };

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(): Promise<WebAssembly.Module> {
  const text = atob(BINARY);
  const gzipped = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) gzipped[i] = text.charCodeAt(i);
  const bytes = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(bytes).arrayBuffer());
}

const outOfMemory = () => new CaromError("out_of_memory", "the engine is out of memory");

const decoder = newDecoder();

function readResponse(reply: Uint8Array, read: Reader): unknown {
  if (reply.length === 0) throw outOfMemory();
  const parts = decoder.decode(reply) as unknown[];
  // An error that has no request's id comes as a notification.
  if (parts[0] === NOTIFICATION) throw errorFromWire((parts[2] as unknown[])[0]);
  if (parts[2] !== null) throw errorFromWire(parts[2]);
  return read(parts[3]);
}

export class Instance {
  readonly #exports: Exports;
  #memory: Uint8Array;

  static async start(): Promise<Instance> {
    const { exports } = await WebAssembly.instantiate(await (compiled ??= compile()), IMPORTS);
    return new Instance(exports as unknown as Exports);
  }

  private constructor(exports: Exports) {
    exports._initialize();
    if (!exports.engine_start()) throw outOfMemory();
    this.#exports = exports;
    this.#memory = new Uint8Array(exports.memory.buffer);
  }

  /** Runs a request, and returns its result or throws its error. */
  call(message: Message, read: Reader): unknown {
    return this.#exchange(message.first, true, (reply) => readResponse(reply, read));
  }

  /** Runs a request, and returns the bytes of its reply. */
  answer(request: Uint8Array): Uint8Array {
    return this.#exchange(new Span(request, 0, request.length), false, (reply) => reply.slice());
  }

  #exchange<Result>(first: Span, compact: boolean, read: (reply: Uint8Array) => Result): Result {
    const size = sizeOf(first);
    const input = size < 2 ** 31 && this.#exports.engine_reserve(size) >>> 0;
    if (!input) throw outOfMemory();
    copySpans(first, this.#currentMemory(), input);
    const replySize = this.#exports.engine_answer(size, compact) >>> 0;
    const start = this.#exports.engine_reply() >>> 0;
    try {
      return read(this.#currentMemory().subarray(start, start + replySize));
    } finally {
      if (size + replySize > LARGEST_KEPT_MESSAGE) this.#exports.engine_trim();
    }
  }

  /** When the memory grows, the views of it become empty. */
  #currentMemory(): Uint8Array {
    if (this.#memory.length === 0) this.#memory = new Uint8Array(this.#exports.memory.buffer);
    return this.#memory;
  }
}
