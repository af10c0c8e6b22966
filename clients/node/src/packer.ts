// Writes a message's values one by one, so that arguments become bytes with no objects in between.
// Messages lie one after another in a block of memory, which lives as long as any of them does.

const BLOCK_SIZE = 32 << 10;
const LARGEST_KEPT_BLOCK = 1 << 20;
const utf8 = new TextEncoder();

export class Packer {
  /** The present block. The message being written is the part from `start` to `end`. */
  bytes = new Uint8Array(BLOCK_SIZE);
  start = 0;
  end = 0;
  #view = new DataView(this.bytes.buffer);

  /** Starts a message, behind the last. */
  begin(): void {
    this.start = this.end;
  }

  /** Lets go of a block that one large message needed. */
  trim(): void {
    if (this.bytes.length <= LARGEST_KEPT_BLOCK) return;
    this.begin();
    this.#grow(0);
  }

  /** Makes room for `size` more bytes, perhaps in another block, and returns where they go. */
  #claim(size: number): number {
    if (this.end + size > this.bytes.length) this.#grow(size);
    return (this.end += size) - size;
  }

  #grow(size: number): void {
    const written = this.bytes.subarray(this.start, this.end);
    this.bytes = new Uint8Array(2 * written.length + size + BLOCK_SIZE);
    this.bytes.set(written);
    this.#view = new DataView(this.bytes.buffer);
    this.start = 0;
    this.end = written.length;
  }

  #byte(value: number): void {
    const at = this.#claim(1);
    this.bytes[at] = value;
  }

  /** Writes a tag, and returns where the `size` bytes after it go. */
  #tagged(tag: number, size: number): number {
    const at = this.#claim(1 + size);
    this.bytes[at] = tag;
    return at + 1;
  }

  /** An unsigned number in 2 bytes after `tag16`, or in 4 after the next tag. */
  #wide(tag16: number, value: number): void {
    const at = value < 0x10000 ? this.#tagged(tag16, 2) : this.#tagged(tag16 + 1, 4);
    if (value < 0x10000) this.#view.setUint16(at, value);
    else this.#view.setUint32(at, value);
  }

  /** Likewise, from a form of 1 byte. */
  #narrow(tag8: number, value: number): void {
    if (value > 0xff) this.#wide(tag8 + 1, value);
    else {
      this.#byte(tag8);
      this.#byte(value);
    }
  }

  /** What is MessagePack already. */
  raw(encoded: Uint8Array): void {
    const size = encoded.length;
    const at = this.#claim(size);
    const { bytes } = this;
    // A call of `set` costs more than copying a key.
    if (size > 24) bytes.set(encoded, at);
    else for (let i = 0; i < size; i++) bytes[at + i] = encoded[i];
  }

  nil(): void {
    this.#byte(0xc0);
  }

  boolean(value: boolean): void {
    this.#byte(value ? 0xc3 : 0xc2);
  }

  number(value: number): void {
    if (!Number.isSafeInteger(value)) {
      const at = this.#tagged(0xcb, 8);
      this.#view.setFloat64(at, value);
    } else if (value >= -32 && value < 0x80) this.#byte(value);
    else if (value < -(2 ** 31) || value >= 2 ** 32) this.#integer64(BigInt(value));
    else if (value > 0) this.#narrow(0xcc, value);
    else if (value >= -0x80) this.#narrow(0xd0, value & 0xff);
    else if (value >= -0x8000) {
      const at = this.#tagged(0xd1, 2);
      this.#view.setInt16(at, value);
    } else {
      const at = this.#tagged(0xd2, 4);
      this.#view.setInt32(at, value);
    }
  }

  /** A quick way for two or three numbers. Writes nothing, and is false, for any other array. */
  vec(items: unknown[]): boolean {
    const size = items.length;
    if (size !== 2 && size !== 3) return false;
    const start = this.#tagged(0x90 + size, 9 * size) - 1;
    const { bytes } = this;
    let at = start + 1;
    for (let i = 0; i < size; i++) {
      const item = items[i];
      if (typeof item !== "number") {
        this.end = start;
        return false;
      }
      if (item >= -32 && item < 0x80 && Number.isInteger(item)) bytes[at++] = item;
      else {
        bytes[at] = 0xcb;
        this.#view.setFloat64(at + 1, item);
        at += 9;
      }
    }
    this.end = at;
    return true;
  }

  bigint(value: bigint): void {
    if (value < -(2n ** 63n) || value >= 2n ** 64n) {
      throw new TypeError(`${value} does not fit in 64 bits`);
    }
    if (Number.isSafeInteger(Number(value))) this.number(Number(value));
    else this.#integer64(value);
  }

  #integer64(value: bigint): void {
    const at = this.#tagged(value < 0 ? 0xd3 : 0xcf, 8);
    this.#view.setBigUint64(at, BigInt.asUintN(64, value));
  }

  string(value: string): void {
    if (value.length < 32 && this.#shortAscii(value)) return;
    const encoded = utf8.encode(value);
    if (encoded.length < 32) this.#byte(0xa0 + encoded.length);
    else this.#narrow(0xd9, encoded.length);
    this.raw(encoded);
  }

  #shortAscii(value: string): boolean {
    const at = this.#tagged(0xa0 + value.length, value.length);
    let seen = 0;
    for (let i = 0; i < value.length; i++) seen |= this.bytes[at + i] = value.charCodeAt(i);
    if (seen >= 0x80) this.end = at - 1;
    return seen < 0x80;
  }

  binary(value: ArrayBufferView): void {
    this.#narrow(0xc4, value.byteLength);
    this.raw(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  }

  extension(type: number, data: Uint8Array): void {
    const fixed = [1, 2, 4, 8, 16].indexOf(data.length);
    if (fixed >= 0) this.#byte(0xd4 + fixed);
    else this.#narrow(0xc7, data.length);
    this.#byte(type);
    this.raw(data);
  }

  array(size: number): void {
    if (size < 16) this.#byte(0x90 + size);
    else this.#wide(0xdc, size);
  }

  map(size: number): void {
    if (size < 16) this.#byte(0x80 + size);
    else this.#wide(0xde, size);
  }

  /** Starts a map whose size is not yet known, and returns a mark for `closeMap`. */
  openMap(): number {
    return this.#tagged(0xde, 2) - this.start;
  }

  closeMap(mark: number, size: number): void {
    if (size > 0xffff) throw new TypeError(`an object of ${size} keys cannot be sent`);
    this.#view.setUint16(this.start + mark, size);
  }
}
