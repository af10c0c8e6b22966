// A level, and characters who run and jump on it. Units are metres and frames, with y up.

export const CAPSULE = { halfHeight: 0.5, radius: 0.35 };
export const WALK = { maxSlope: 0.8, stepHeight: 0.3, snap: 0.3 };
export const [RUN, JUMP, GRAVITY] = [0.08, 0.14, 0.006];

export type Random = (low: number, high: number) => number;

export function randomOf(seed: number): Random {
  return (low, high) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return low + ((high - low) * seed) / 2 ** 32;
  };
}

export const times = <T>(count: number, make: (i: number) => T): T[] =>
  Array.from({ length: count }, (_, i) => make(i));

export interface Level {
  dims: 2 | 3;
  /** Characters start within this of the origin. */
  reach: number;
  boxes: { pos: number[]; half: number[]; angle: number }[];
  mesh?: { vertices: Float32Array; indices: Uint32Array };
}

/** A floor of slabs, with steps, ramps and platforms. */
export function platformLevel(random: Random, reach: number): Level {
  const boxes: Level["boxes"] = [];
  for (let x = -reach - 16; x <= reach + 16; x += 4) {
    boxes.push({ pos: [x, -0.5], half: [2, 0.5], angle: 0 });
    const kind = random(0, 4);
    if (kind < 1) boxes.push({ pos: [x, 0], half: [1, 0.2], angle: 0 });
    else if (kind < 2) boxes.push({ pos: [x, -0.2], half: [1.5, 0.2], angle: random(-0.3, 0.3) });
    else if (kind < 3) boxes.push({ pos: [x, random(2.5, 4)], half: [1.5, 0.2], angle: 0 });
  }
  return { dims: 2, reach, boxes };
}

/** Hills as a mesh with cells of 2 metres, and crates. */
export function hillLevel(random: Random, reach: number): Level {
  const side = reach + 17;
  const heightAt = (x: number, z: number) => Math.sin(x / 5) * Math.cos(z / 7);
  const vertices = times(side * side, (i) => {
    const [x, z] = [2 * (i % side) - side, 2 * Math.floor(i / side) - side];
    return [x, heightAt(x, z), z];
  });
  const indices = times((side - 1) ** 2, (cell) => {
    const i = cell + Math.floor(cell / (side - 1));
    return [i, i + side, i + 1, i + 1, i + side, i + side + 1];
  });
  const boxes = times(8 * reach, () => {
    const [x, z] = [random(-reach, reach), random(-reach, reach)];
    return { pos: [x, heightAt(x, z), z], half: [0.6, random(0.2, 1), 0.6], angle: 0 };
  });
  const mesh = {
    vertices: Float32Array.from(vertices.flat()),
    indices: Uint32Array.from(indices.flat()),
  };
  return { dims: 3, reach, boxes, mesh };
}

/** Paces to and fro, and jumps now and then. Characters pass through each other. */
export class Character {
  x: number;
  y = 5.5;
  z = 0;
  /** Where it wants to go this frame. */
  dx: number;
  dy = 0;
  dz = 0;
  frames = 0;
  groundedFrames = 0;
  covered = 0;
  readonly #phase: number;

  constructor({ dims, reach }: Level, random: Random) {
    const heading = dims === 3 ? random(0, 2 * Math.PI) : 0;
    this.x = random(-reach, reach);
    if (dims === 3) this.z = random(-reach, reach);
    this.dx = RUN * Math.cos(heading);
    this.dz = RUN * Math.sin(heading);
    this.#phase = Math.floor(random(0, 600));
  }

  arrive(x: number, y: number, z: number, grounded: boolean): void {
    this.covered += Math.sqrt((x - this.x) ** 2 + (z - this.z) ** 2);
    this.groundedFrames += Number(grounded);
    this.x = x;
    this.y = y;
    this.z = z;
    const clock = this.#phase + ++this.frames;
    if (grounded && this.dy <= 0) this.dy = clock % 150 === 0 ? JUMP : 0;
    this.dy -= GRAVITY;
    if (clock % 100 !== 0) return;
    this.dx = -this.dx;
    this.dz = -this.dz;
  }
}
