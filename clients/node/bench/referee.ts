// Compares Carom's answers with a peer's. A difference passes only where the shapes graze.
import { NONE } from "carom-client";
import { boxTouches, circlesTouch, rayEnters } from "./scene.js";
import type { Answers, Frame, Scene } from "./scene.js";

type Numbering = (id: number) => number;

export class Referee {
  readonly #scene: Scene;
  readonly #numberOf: Numbering;
  /** A few units in the last place of the largest float32 coordinate. */
  readonly #slack: number;

  constructor(scene: Scene) {
    const numbers = new Map(Array.from(scene.ids, (id, number) => [id, number]));
    this.#scene = scene;
    this.#numberOf = (id) => numbers.get(id) ?? id;
    this.#slack = 2 ** -19 * (scene.side + 100);
  }

  check(frame: Frame, carom: Answers, peer: Answers): void {
    const { radii, probes } = this.#scene;
    const same: Numbering = (number) => number;
    for (const [a, b] of this.#differences(
      this.#pairs(carom, this.#numberOf),
      this.#pairs(peer, same),
    )) {
      if (!this.#grazes((grow) => circlesTouch(frame, a, b, radii[a] + radii[b] + grow))) {
        throw new Error(`Carom and the peer differ on whether bodies ${a} and ${b} pair`);
      }
    }
    const boxHits = this.#differences(
      this.#boxHits(carom, this.#numberOf),
      this.#boxHits(peer, same),
    );
    for (const [box, body] of boxHits) {
      if (!this.#grazes((grow) => boxTouches(frame, box, body, radii[body] + grow))) {
        throw new Error(`Carom and the peer differ on whether box ${box} touches body ${body}`);
      }
    }
    for (let ray = 0; ray < probes; ray++) {
      const hits = [this.#numberOf(carom.rayHits[ray]), peer.rayHits[ray]];
      const gap = 100 * Math.abs(carom.rayT[ray] - peer.rayT[ray]);
      const grazed = (body: number) =>
        body !== NONE &&
        this.#grazes((grow) => rayEnters(frame, ray, body, radii[body] + grow) <= 1);
      // Near a circle's edge, an error across the ray grows to its square root along the ray.
      const close = gap <= Math.sqrt(3 * this.#slack);
      if (!(close && (hits[0] === NONE) === (hits[1] === NONE)) && !hits.some(grazed)) {
        throw new Error(`Carom and the peer differ on what ray ${ray} hits`);
      }
      const named = hits[0] === hits[1] || hits.some(grazed) || gap <= 2 * this.#slack;
      if (!named) throw new Error(`Carom and the peer name other bodies for ray ${ray}`);
    }
  }

  #grazes(touches: (grow: number) => boolean): boolean {
    return touches(this.#slack) !== touches(-this.#slack);
  }

  #pairs({ pairs }: Answers, numberOf: Numbering): Set<number> {
    const keys = new Set<number>();
    for (let i = 0; i < pairs.length; i += 2) {
      const [a, b] = [numberOf(pairs[i]), numberOf(pairs[i + 1])];
      keys.add(Math.min(a, b) * this.#scene.bodies + Math.max(a, b));
    }
    return keys;
  }

  #boxHits({ boxCounts, boxHits }: Answers, numberOf: Numbering): Set<number> {
    const keys = new Set<number>();
    for (let box = 0, at = 0; box < boxCounts.length; box++) {
      for (const end = at + boxCounts[box]; at < end; at++) {
        keys.add(box * this.#scene.bodies + numberOf(boxHits[at]));
      }
    }
    return keys;
  }

  #differences(ours: Set<number>, theirs: Set<number>): [number, number][] {
    const { bodies } = this.#scene;
    return [...ours, ...theirs]
      .filter((key) => ours.has(key) !== theirs.has(key))
      .map((key) => [Math.floor(key / bodies), key % bodies]);
  }
}
