// The level in Carom, and the moves as a game would write them.
import type { BatchOperations, Body, Slide, Vec } from "carom-wasm";
import { CAPSULE, WALK, type Character, type Level } from "./scene.js";

export const SCENERY = 1;
const FIRST_SCENERY_ID = 1_000_000;

const vecOf = (dims: number, x: number, y: number, z: number): Vec =>
  dims === 2 ? [x, y] : [x, y, z];

export function sceneryOf({ dims, boxes, mesh }: Level): Body<Vec>[] {
  const bodies: object[] = boxes.map(({ pos, half, angle }) => {
    return { pos, angle: dims === 2 ? angle : undefined, shape: { type: "box", half } };
  });
  if (mesh) bodies.push({ shape: { type: "mesh", ...mesh } });
  return bodies.map((body, i) => ({ ...body, id: FIRST_SCENERY_ID + i, static: true }));
}

/** A character's id is its index. */
export function bodiesOf({ dims }: Level, characters: Character[]): Body<Vec>[] {
  const [a, b] = [-1, 1].map((side) => vecOf(dims, 0, side * CAPSULE.halfHeight, 0));
  const shape = { type: "capsule", a, b, radius: CAPSULE.radius } as const;
  return characters.map(({ x, y, z }, id) => {
    return { id, pos: vecOf(dims, x, y, z), shape, layer: 2, mask: SCENERY };
  });
}

export function slideArgs(dims: number, { dx, dy, dz }: Character) {
  const { maxSlope, stepHeight, snap } = WALK;
  return { delta: vecOf(dims, dx, dy, dz), up: vecOf(dims, 0, 1, 0), maxSlope, stepHeight, snap };
}

export function arrive(character: Character, { pos, ground }: Slide<Vec>): void {
  character.arrive(pos[0], pos[1], pos[2] ?? 0, ground !== undefined);
}

/** Adds a slide for each. Returns what to call once the batch has run. */
export function walk(batch: BatchOperations<Vec>, dims: number, characters: Character[]) {
  const slides = characters.map((character, id) => batch.slide(id, slideArgs(dims, character)));
  return () => slides.forEach((slide, id) => arrive(characters[id], slide.value));
}
