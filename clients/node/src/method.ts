import { encode } from "@msgpack/msgpack";
import { plain, type Reader } from "./results.js";
import { map, type MapWriter } from "./writers.js";

/** What the client must know of a method. */
export interface Method {
  readonly name: string;
  readonly encodedName: Uint8Array;
  /** Whether it could do harm if it ran twice. */
  readonly writes: boolean;
  readonly write: MapWriter;
  readonly read: Reader;
  /** Of its arguments, for an error's message; may be empty. */
  readonly example: string;
}

export function define(given: Partial<Method> & { name: string }): Method {
  const { name, writes = false, write = map(), read = plain, example = "" } = given;
  return { name, encodedName: encode(name).slice(), writes, write, read, example };
}
