import { encode } from "@msgpack/msgpack";
import { plain, type Reader } from "./results.js";
import { entries, type EntryWriter } from "./writers.js";

/** What it takes to send a request and read its result. */
export interface Request {
  readonly name: string;
  /** Whether it could do harm if it ran twice. */
  readonly writes: boolean;
  readonly read: Reader;
}

/** What the client must know of a method. */
export interface Method extends Request {
  readonly encodedName: Uint8Array;
  readonly write: EntryWriter;
  /** Of its arguments, for an error's message; may be empty. */
  readonly example: string;
}

export function define(given: Partial<Method> & { name: string }): Method {
  const { name, writes = false, write = entries(), read = plain, example = "" } = given;
  return { name, encodedName: encode(name).slice(), writes, write, read, example };
}
