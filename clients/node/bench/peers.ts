// The arena tick in process, on flatbush and on rbush. They name bodies by number, reuse their
// output, and do not sort their pairs.
import Flatbush from "flatbush";
import RBush, { type BBox } from "rbush";
import { NONE } from "carom-client";
import { boxTouches, circlesTouch, rayEnters } from "./scene.js";
import type { Answers, Frame, Scene } from "./scene.js";

/** Returns false, which tells flatbush not to gather the body in an array. */
type Visit = (body: number) => false;

interface Index {
  update(pos: Float32Array): void;
  search(minX: number, minY: number, maxX: number, maxY: number, visit: Visit): void;
}

/** Flatbush is static, so it is built again for each tick, in the memory of the last. */
function flatbush({ radii, bodies }: Scene, nodeSize: number): Index {
  let tree = new Flatbush(bodies, nodeSize);
  const { data } = tree;
  function SameBuffer() {
    return data;
  }
  return {
    update(pos) {
      tree = new Flatbush(bodies, nodeSize, Float64Array, SameBuffer as never);
      for (let i = 0; i < bodies; i++) {
        const x = pos[2 * i];
        const y = pos[2 * i + 1];
        tree.add(x - radii[i], y - radii[i], x + radii[i], y + radii[i]);
      }
      tree.finish();
    },
    search(minX, minY, maxX, maxY, visit) {
      tree.search(minX, minY, maxX, maxY, visit);
    },
  };
}

/** With no margin all is bulk-loaded each tick. With one, a body is reinserted on leaving its box. */
function rbush({ radii, bodies }: Scene, nodeSize: number, margin: number): Index {
  const tree = new RBush<BBox & { body: number }>(nodeSize);
  const items = Array.from({ length: bodies }, (_, body) => {
    return { minX: 0.5, minY: 0.5, maxX: 0.5, maxY: 0.5, body };
  });
  const probe = { minX: 0.5, minY: 0.5, maxX: 0.5, maxY: 0.5 };
  let loaded = false;
  return {
    update(pos) {
      const reload = margin === 0 || !loaded;
      for (const item of items) {
        const x = pos[2 * item.body];
        const y = pos[2 * item.body + 1];
        const radius = radii[item.body];
        if (!reload) {
          const room = Math.min(x - item.minX, y - item.minY, item.maxX - x, item.maxY - y);
          if (room >= radius) continue;
          tree.remove(item);
        }
        item.minX = x - radius - margin;
        item.minY = y - radius - margin;
        item.maxX = x + radius + margin;
        item.maxY = y + radius + margin;
        if (!reload) tree.insert(item);
      }
      if (reload) tree.clear().load(items);
      loaded = true;
    },
    search(minX, minY, maxX, maxY, visit) {
      probe.minX = minX;
      probe.minY = minY;
      probe.maxX = maxX;
      probe.maxY = maxY;
      for (const item of tree.search(probe)) visit(item.body);
    },
  };
}

export class Peer {
  readonly #scene: Scene;
  readonly #index: Index;
  readonly #raySteps: number;
  readonly #answers;

  /** Neither library casts rays, so one is searched in `raySteps` boxes, up to its first hit. */
  constructor(scene: Scene, index: Index, raySteps: number) {
    this.#scene = scene;
    this.#index = index;
    this.#raySteps = raySteps;
    this.#answers = {
      pairs: [] as number[],
      rayHits: new Uint32Array(scene.probes),
      rayT: new Float32Array(scene.probes),
      rayNormals: new Float32Array(2 * scene.probes),
      boxCounts: new Uint32Array(scene.probes),
      boxHits: [] as number[],
    };
  }

  play(frame: Frame): Answers {
    this.#index.update(frame.pos);
    this.#findPairs(frame);
    this.#castRays(frame);
    this.#queryBoxes(frame);
    return this.#answers;
  }

  #findPairs(frame: Frame): void {
    const { radii } = this.#scene;
    const { pairs } = this.#answers;
    let count = 0;
    let body = 0;
    const visit: Visit = (other) => {
      if (other > body && circlesTouch(frame, body, other, radii[body] + radii[other])) {
        pairs[count++] = body;
        pairs[count++] = other;
      }
      return false;
    };
    for (; body < radii.length; body++) {
      const x = frame.pos[2 * body];
      const y = frame.pos[2 * body + 1];
      this.#index.search(x - radii[body], y - radii[body], x + radii[body], y + radii[body], visit);
    }
    pairs.length = count;
  }

  #castRays(frame: Frame): void {
    const { radii, probes } = this.#scene;
    const { rayHits, rayT, rayNormals } = this.#answers;
    const best = { body: 0, t: 0.5 };
    let ray = 0;
    const visit: Visit = (body) => {
      const t = rayEnters(frame, ray, body, radii[body]);
      if (t < best.t) {
        best.body = body;
        best.t = t;
      }
      return false;
    };
    for (; ray < probes; ray++) {
      best.t = Infinity;
      this.#searchAlong(frame, ray, best, visit);
      const hit = best.t <= 1;
      rayHits[ray] = hit ? best.body : NONE;
      rayT[ray] = hit ? best.t : 0;
      for (let axis = 0, at = 2 * ray; axis < 2; axis++, at++) {
        const point = frame.origins[at] + frame.dirs[at] * best.t;
        rayNormals[at] = hit ? (point - frame.pos[2 * best.body + axis]) / radii[best.body] : 0;
      }
    }
  }

  #searchAlong({ origins, dirs }: Frame, ray: number, best: { t: number }, visit: Visit): void {
    const steps = this.#raySteps;
    const dx = dirs[2 * ray] / steps;
    const dy = dirs[2 * ray + 1] / steps;
    for (let step = 0; step < steps && best.t > step / steps; step++) {
      const x = origins[2 * ray] + dx * step + Math.min(dx, 0);
      const y = origins[2 * ray + 1] + dy * step + Math.min(dy, 0);
      this.#index.search(x, y, x + Math.abs(dx), y + Math.abs(dy), visit);
    }
  }

  #queryBoxes(frame: Frame): void {
    const { radii, probes } = this.#scene;
    const { boxCounts, boxHits } = this.#answers;
    const { boxes } = frame;
    let count = 0;
    let box = 0;
    const visit: Visit = (body) => {
      if (boxTouches(frame, box, body, radii[body])) boxHits[count++] = body;
      return false;
    };
    for (let at = 0; box < probes; box++, at += 4) {
      const before = count;
      this.#index.search(boxes[at], boxes[at + 1], boxes[at + 2], boxes[at + 3], visit);
      boxCounts[box] = count - before;
    }
    boxHits.length = count;
  }
}

const RAY_STEPS = [1, 2, 4];

/** Each library in several settings, of which the fastest gets to race. */
export function peersOf(scene: Scene): Record<string, Peer[]> {
  const withRays = (index: () => Index) =>
    RAY_STEPS.map((steps) => new Peer(scene, index(), steps));
  return {
    flatbush: [4, 8, 16].flatMap((nodeSize) => withRays(() => flatbush(scene, nodeSize))),
    rbush: [
      ...[6, 9, 16].flatMap((nodeSize) => withRays(() => rbush(scene, nodeSize, 0))),
      ...withRays(() => rbush(scene, 9, 3)),
    ],
  };
}
