import { entries, type EntryConverter } from "./arguments.js";
import type { CaromError } from "./errors.js";
import { asIs, type Reader } from "./results.js";

/** What it takes to send a request and read its result. */
export interface Request {
  readonly name: string;
  /** Whether it could do harm if it ran twice. */
  readonly writes: boolean;
  /** A CaromError that it throws is the call's. */
  readonly read: Reader;
  /** Hears of the call's error before the caller does. */
  readonly failed?: (error: CaromError) => void;
}

/** What the client must know of a method. */
export interface Method extends Request {
  /** The key without which it only reads; may be empty. */
  readonly writesWith: string;
  readonly convert: EntryConverter;
  /** Of its arguments, for an error's message; may be empty. */
  readonly example: string;
}

export function define(given: Partial<Method> & { name: string }): Method {
  const { name, writes = false, convert = entries(), read = asIs, example = "" } = given;
  const { writesWith = "" } = given;
  return { name, writes, writesWith, convert, read, example };
}

/** The method as it is with these arguments, which may make it a read. */
export function requestOf(method: Method, args?: object): Request {
  if (!method.writesWith || (args as Record<string, unknown> | undefined)?.[method.writesWith]) {
    return method;
  }
  return { ...method, writes: false };
}
