// A method's named arguments, from callers whom no compiler may have checked.
import type { Method } from "./method.js";

function check(given: unknown, example: string): void {
  const isList = Array.isArray(given) || ArrayBuffer.isView(given);
  if (given === undefined || (typeof given === "object" && !isList)) return;
  const wanted = example ? `an object such as ${example}` : "an object of options";
  throw new TypeError(`expected ${wanted}, got ${isList ? "an array" : `a ${typeof given}`}`);
}

/** Spread unchecked, an array would give keys such as "0", and a number none at all. */
export function joinArguments(method: Method, args?: object, more?: object): object {
  check(args, method.example);
  check(more, "");
  return more ? { ...args, ...more } : (args ?? {});
}
