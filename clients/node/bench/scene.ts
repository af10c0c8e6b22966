// The arena of tests/bench/scenes/scene.cpp: circles of radius 0.5 to 1.5, one to 100 square units,
// that move up to 1 a tick. A tick moves them all, finds all pairs, casts rays 100 long for their
// closest hits, and queries boxes 40 wide.

/** The input of one tick. Rays end at t = 1, and pass out of a circle that they start in. */
export interface Frame {
  pos: Float32Array;
  origins: Float32Array;
  dirs: Float32Array;
  boxes: Float32Array;
}

/** The output of one tick, in the form of the server's columns. */
export interface Answers {
  pairs: ArrayLike<number>;
  rayHits: ArrayLike<number>;
  rayT: ArrayLike<number>;
  rayNormals: ArrayLike<number>;
  boxCounts: ArrayLike<number>;
  boxHits: ArrayLike<number>;
}

function scatteredId(number: number): number {
  const id = Math.imul(number, 0x9e3779b1);
  return Math.imul(id ^ (id >>> 15), 0x85ebca6b) >>> 0;
}

export class Scene {
  readonly ids: Uint32Array;
  readonly radii: Float32Array;
  readonly pos: Float32Array;
  readonly side: number;
  readonly #velocity: Float32Array;
  #state: number;

  constructor(
    readonly bodies: number,
    readonly probes: number,
    seed: number,
  ) {
    this.#state = scatteredId(seed + 1) | 1;
    this.side = 10 * Math.sqrt(bodies);
    this.ids = Uint32Array.from({ length: bodies }, (_, number) => scatteredId(number));
    this.radii = Float32Array.from({ length: bodies }, () => 0.5 + this.#random());
    this.pos = Float32Array.from({ length: 2 * bodies }, () => this.side * this.#random());
    this.#velocity = new Float32Array(2 * bodies);
    for (let i = 0; i < bodies; i++) this.#velocity.set(this.#heading(this.#random()), 2 * i);
  }

  advance(): Frame {
    const { pos, probes, side } = this;
    const velocity = this.#velocity;
    for (let i = 0; i < pos.length; i++) {
      if (pos[i] + velocity[i] < 0 || pos[i] + velocity[i] > side) velocity[i] = -velocity[i];
      pos[i] += velocity[i];
    }
    const origins = Float32Array.from({ length: 2 * probes }, () => side * this.#random());
    const dirs = new Float32Array(2 * probes);
    const boxes = new Float32Array(4 * probes);
    for (let i = 0; i < probes; i++) {
      const [x, y] = [side * this.#random(), side * this.#random()];
      dirs.set(this.#heading(100), 2 * i);
      boxes.set([x - 20, y - 20, x + 20, y + 20], 4 * i);
    }
    return { pos: pos.slice(), origins, dirs, boxes };
  }

  #heading(length: number): number[] {
    const angle = 2 * Math.PI * this.#random();
    return [length * Math.cos(angle), length * Math.sin(angle)];
  }

  /** Xorshift. */
  #random(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }
}

// ---- The exact tests that a game puts behind a library's boxes. `reach` is the circle's radius. ----

export function circlesTouch({ pos }: Frame, a: number, b: number, reach: number): boolean {
  const x = pos[2 * a] - pos[2 * b];
  const y = pos[2 * a + 1] - pos[2 * b + 1];
  return x * x + y * y <= reach * reach;
}

export function boxTouches({ pos, boxes }: Frame, box: number, body: number, reach: number) {
  const x = Math.max(boxes[4 * box] - pos[2 * body], 0, pos[2 * body] - boxes[4 * box + 2]);
  const y = Math.max(
    boxes[4 * box + 1] - pos[2 * body + 1],
    0,
    pos[2 * body + 1] - boxes[4 * box + 3],
  );
  return x * x + y * y <= reach * reach;
}

/** When a ray enters a circle from outside, or Infinity. */
export function rayEnters(frame: Frame, ray: number, body: number, reach: number): number {
  const x = frame.origins[2 * ray] - frame.pos[2 * body];
  const y = frame.origins[2 * ray + 1] - frame.pos[2 * body + 1];
  const dx = frame.dirs[2 * ray];
  const dy = frame.dirs[2 * ray + 1];
  const ahead = -(x * dx + y * dy);
  const outside = x * x + y * y - reach * reach;
  const square = ahead * ahead - (dx * dx + dy * dy) * outside;
  if (outside <= 0 || ahead <= 0 || square < 0) return Infinity;
  const t = outside / (ahead + Math.sqrt(square));
  return t <= 1 ? t : Infinity;
}
