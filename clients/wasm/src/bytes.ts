/** `fetch` and a WebSocket give an ArrayBuffer, and most other sources a view of one. */
export function bytesOf(given: unknown, method: string): Uint8Array {
  if (given instanceof ArrayBuffer) return new Uint8Array(given);
  if (ArrayBuffer.isView(given)) {
    return new Uint8Array(given.buffer, given.byteOffset, given.byteLength);
  }
  const type = given instanceof Promise ? "a promise" : `a value of type ${typeof given}`;
  throw new TypeError(`${method}: expected a Uint8Array or an ArrayBuffer, got ${type}`);
}
