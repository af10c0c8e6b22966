// The results that a batch gives in a compact form. Each key, map and array costs the decoder
// several times what a number does, and a game reads these results by the thousand.
//
// Results start as `{}` or as slices, never as literals with contents. If one collection finds all
// that a literal made still alive, V8 allocates it in the old generation from then on.
import { plain, type Reader } from "./results.js";
import type { RayHit, Slide, Surface, Tick, Vec } from "./types.js";

type Row = number[];

const isRow = (value: unknown): value is Row =>
  Array.isArray(value) && typeof value[0] === "number";

const vecAt = (row: Row, at: number) => row.slice(at, at + row[0]) as Vec;

/** Its id, part, material and normal start at `at`. */
function surfaceAt(row: Row, at: number): Surface<Vec> {
  const surface = {} as Surface<Vec>;
  const part = row[at + 1] as number | null;
  const material = row[at + 2] as number | null;
  surface.id = row[at];
  surface.normal = vecAt(row, at + 3);
  if (part !== null) surface.part = part;
  if (material !== null) surface.material = material;
  return surface;
}

function slideOf(row: Row): Slide<Vec> {
  const dims = row[0];
  const slide = {} as Slide<Vec>;
  const hits: unknown[] = row.slice(0, row[2]);
  let at = 5 + dims;
  for (let i = 0; i < hits.length; i++, at += 3 + dims) hits[i] = surfaceAt(row, at);
  slide.pos = vecAt(row, 5);
  slide.hits = hits as Surface<Vec>[];
  if (row[3]) {
    slide.ground = surfaceAt(row, at);
    at += 3 + dims;
  }
  slide.stuck = Boolean(row[1]);
  if (row[4]) {
    slide.velocity = vecAt(row, at);
    at += dims;
  }
  if (at < row.length) slide.pushedBy = row.slice(at);
  return slide;
}

function rayHitOf(row: Row): RayHit<Vec> {
  const hit = surfaceAt(row, 2 + row[0]) as RayHit<Vec>;
  hit.t = row[1];
  hit.point = vecAt(row, 2);
  return hit;
}

function uneventful(number: number): Tick {
  const tick = {} as Tick;
  tick.tick = number;
  tick.begin = new Uint32Array(0);
  tick.end = new Uint32Array(0);
  tick.crossed = new Uint32Array(0);
  tick.crossedT = new Float32Array(0);
  tick.expired = new Uint32Array(0);
  return tick;
}

// Each of these takes the reader of the method's usual form.

export function slide(read: Reader): Reader {
  return (value) => (isRow(value) ? slideOf(value) : read(value));
}

export function raycast(read: Reader): Reader {
  return (value) => (isRow(value) ? rayHitOf(value) : read(value));
}

export function tick(read: Reader): Reader {
  return (value) => (typeof value === "object" ? read(value) : uneventful(plain(value) as number));
}
