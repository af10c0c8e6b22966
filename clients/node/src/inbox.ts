// A connection's incoming bytes, cut into messages. The MessagePack package can read a stream, but
// only through a promise for each piece, and it copies all that is pending whenever one arrives.
import { Unpacker } from "./unpacker.js";

const USUAL_SIZE = 128 << 10;
const LEAST_ROOM = 16 << 10;
const LARGEST_KEPT_SIZE = 8 << 20;
const FIRST_TAG = 0xc0;
const FLOAT32 = 0xca;

// By tag from 0xc0 on: the bytes that state a length, and those that follow apart from that length.
// prettier-ignore
const LENGTH_BYTES = [
  0, 0, 0, 0, 1, 2, 4, 1, 2, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 2, 4, 2, 4,
];
// prettier-ignore
const FIXED_BYTES = [
  0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17, 0, 0, 0, 0, 0, 0, 0,
];

export class Inbox {
  #buffer = Buffer.allocUnsafeSlow(USUAL_SIZE);
  #unpacker = new Unpacker(this.#buffer.buffer);
  /** Where the next message starts. */
  #start = 0;
  /** Where its next value starts, which is past `#end` while a long one is arriving. */
  #scanned = 0;
  #valuesLeft = 1;
  #end = 0;

  /** Where to read to. It ends the life of the messages taken so far. */
  room(): Uint8Array {
    const held = this.#end - this.#start;
    if (held === 0 || this.#buffer.length - this.#end < LEAST_ROOM) {
      const old = this.#buffer;
      if (held > old.length / 2) this.#buffer = Buffer.allocUnsafeSlow(old.length * 2);
      else if (held === 0 && old.length > LARGEST_KEPT_SIZE) {
        this.#buffer = Buffer.allocUnsafeSlow(USUAL_SIZE);
      }
      if (this.#buffer !== old) this.#unpacker = new Unpacker(this.#buffer.buffer);
      old.copy(this.#buffer, 0, this.#start, this.#end);
      this.#scanned -= this.#start;
      this.#start = 0;
      this.#end = held;
    }
    return this.#buffer.subarray(this.#end);
  }

  received(size: number): void {
    this.#end += size;
  }

  /** Stands at the next message, if all of it is here. */
  take(): Unpacker | undefined {
    this.#scan();
    if (this.#valuesLeft > 0 || this.#scanned > this.#end) return undefined;
    this.#unpacker.at = this.#start;
    this.#start = this.#scanned;
    this.#valuesLeft = 1;
    return this.#unpacker;
  }

  #scan(): void {
    const buffer = this.#buffer;
    const end = this.#end;
    let at = this.#scanned;
    let left = this.#valuesLeft;
    for (; left > 0 && at < end; left--, at++) {
      const tag = buffer[at];
      if (tag < 0x80 || tag >= 0xe0) continue;
      if (tag < 0x90) left += 2 * (tag - 0x80);
      else if (tag < 0xa0) left += tag - 0x90;
      else if (tag < FIRST_TAG) at += tag - 0xa0;
      else if (tag === FLOAT32) at += 4;
      else {
        const width = LENGTH_BYTES[tag - FIRST_TAG];
        if (at + width >= end) break;
        const length = width > 0 ? buffer.readUIntBE(at + 1, width) : 0;
        at += width + FIXED_BYTES[tag - FIRST_TAG];
        if (tag >= 0xde) left += 2 * length;
        else if (tag >= 0xdc) left += length;
        else at += length;
      }
    }
    this.#scanned = at;
    this.#valuesLeft = left;
  }
}
