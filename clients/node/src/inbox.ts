// A connection's incoming bytes, on their way to the decoder.
import { newDecoder } from "./decode.js";

const BLOCK_SIZE = 1 << 20;
/** A frame's answers fit, and the decoder is faster if it never meets half of one. */
const LEAST_ROOM = 256 << 10;
/** About what can be copied in a millisecond. */
const BYTES_A_MS = 1 << 20;
/** Up to here, an unfinished message costs too little to be worth a wait. */
const SMALL_MESSAGE = 128 << 10;

/**
 * The decoder copies all of an unfinished binary whenever it is given more. So that a long column
 * costs no more than its length, its pieces are held back until they double what the decoder has,
 * or until about as long has passed as the copy will take.
 */
export class Inbox {
  /** Resolves after `end`, once all messages are delivered. Rejects if one cannot be decoded. */
  readonly drained: Promise<void>;
  #room = new Uint8Array(0);
  #held: Uint8Array[] = [];
  #heldSize = 0;
  /** What the decoder was given since it last finished a message. */
  #unfinished = 0;
  #ended = false;
  #waiting = false;
  #wake: () => void = () => undefined;

  constructor(deliver: (message: unknown) => void) {
    this.drained = this.#decode(deliver);
  }

  /** Where to read to. The decoder keeps views of what it was given, so no byte is used twice. */
  room(): Uint8Array {
    if (this.#room.length < LEAST_ROOM) {
      this.#room = new Uint8Array(Buffer.allocUnsafeSlow(BLOCK_SIZE).buffer);
    }
    return this.#room;
  }

  received(size: number): void {
    this.#held.push(this.#room.subarray(0, size));
    this.#room = this.#room.subarray(size);
    this.#heldSize += size;
    if (this.#unfinished <= SMALL_MESSAGE || this.#heldSize >= this.#unfinished) this.#wake();
    else if (!this.#waiting) {
      this.#waiting = true;
      // A timer takes at least a millisecond. The next turn comes after the reads of this one.
      if (this.#unfinished < BYTES_A_MS) setImmediate(this.#wake);
      else setTimeout(this.#wake, this.#unfinished / BYTES_A_MS);
    }
  }

  end(): void {
    this.#ended = true;
    this.#wake();
  }

  async #decode(deliver: (message: unknown) => void): Promise<void> {
    for await (const message of newDecoder().decodeStream(this.#pieces())) {
      this.#unfinished = 0;
      deliver(message);
    }
  }

  async *#pieces(): AsyncGenerator<Uint8Array> {
    while (this.#heldSize > 0 || !this.#ended) {
      if (this.#heldSize === 0) await new Promise<void>((resolve) => (this.#wake = resolve));
      if (this.#heldSize === 0) continue;
      const held = this.#held;
      const { buffer, byteOffset, length } = held.length === 1 ? held[0] : Buffer.concat(held);
      this.#held = [];
      this.#heldSize = 0;
      this.#waiting = false;
      this.#unfinished += length;
      // A Buffer's views are slower to make than a Uint8Array's, and each column is one.
      yield new Uint8Array(buffer, byteOffset, length);
    }
  }
}
