import type { Op } from "./batch.js";

/** What a method returns: a promise from a world, and an op from a batch. */
export interface Outcome<Result> {
  world: Promise<Result>;
  batch: Op<Result>;
}
