// A method's named arguments, from callers whom no compiler may have checked.
import type { Method } from "./methods.js";

const EXAMPLES: Record<string, string | undefined> = {
  create: "{ dims: 3 }",
  insert: "{ id, shape, pos }",
  insert_many: "{ replace: true }",
  move: "{ pos: [x, y] }",
  move_many: "{ pos: [x0, y0, x1, y1] }",
  update: "{ layer: 2 }",
  remove_many: "{ skipMissing: true }",
  get: "{ at: tick }",
  get_many: "{ at: tick }",
  list: "{ from, limit }",
  query: "{ point: [x, y] }",
  query_many: "{ boxes }",
  raycast: "{ origin, dir }",
  raycast_many: "{ origins, dirs }",
  nearest: "{ point: [x, y] }",
  sweep: "{ id, delta: [x, y] }",
  overlaps: "{ id }",
  hittest: "{ point: [x, y] }",
  slide: "{ delta: [x, y] }",
  slide_many: "{ deltas: [x0, y0, x1, y1] }",
  dump_chunk: "{ offset, limit }",
};

function check(method: Method, given: unknown, example = EXAMPLES[method.name]): void {
  const isList = Array.isArray(given) || ArrayBuffer.isView(given);
  if (given === undefined || (typeof given === "object" && !isList)) return;
  const wanted = example ? `an object such as ${example}` : "an object of options";
  throw new TypeError(`expected ${wanted}, got ${isList ? "an array" : `a ${typeof given}`}`);
}

/** Spread unchecked, an array would give keys such as "0", and a number none at all. */
export function joinArguments(method: Method, args?: object, more?: object): object {
  check(method, args);
  check(method, more, "");
  return more ? { ...args, ...more } : (args ?? {});
}
