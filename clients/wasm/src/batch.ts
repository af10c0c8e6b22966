import { BatchBuilder } from "../../node/src/batch-builder.js";
import type { CaromError } from "../../node/src/errors.js";
import type { BatchOptions, Vec, Vec2 } from "../../node/src/types.js";
import type { Instance } from "./instance.js";

/** Methods that run in order on one world, as one request. */
export class Batch<V extends Vec = Vec2> extends BatchBuilder<V> {
  readonly #instance: Instance;

  /** @internal */
  constructor(instance: Instance, world: string, options?: BatchOptions) {
    super(world, options);
    this.#instance = instance;
  }

  /** Runs the batch, and throws if any op failed. The other ops have their results even then. */
  run(): void {
    const errors = this.runSettled();
    if (errors.length > 0) throw errors[0];
  }

  /**
   * Runs the batch, and returns the errors of the ops that failed. It throws only if the batch
   * failed as a whole. Each run repeats the same ops, and replaces their outcomes.
   */
  runSettled(): CaromError[] {
    const message = this.begin();
    try {
      return this.#instance.call(message, (all) => this.readOutcomes(all)) as CaromError[];
    } catch (error) {
      this.failAll(error as CaromError);
      throw error;
    }
  }
}
