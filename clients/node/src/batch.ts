import { BatchBuilder } from "./batch-builder.js";
import type { CaromError } from "./errors.js";
import type { Request } from "./method.js";
import type { Router } from "./router.js";
import type { BatchOptions, Vec, Vec2 } from "./types.js";

/** Methods that run in order on one world, with nothing in between, in one round trip. */
export class Batch<V extends Vec = Vec2> extends BatchBuilder<V> {
  readonly #router: Router;
  readonly #world: string;

  /** @internal */
  constructor(router: Router, world: string, encodedName: Uint8Array, options?: BatchOptions) {
    super(encodedName, options);
    this.#router = router;
    this.#world = world;
  }

  /** Runs the batch, and rejects if any op failed. The other ops have their results even then. */
  run(): Promise<void> {
    return this.#send((errors) => {
      if (errors.length > 0) throw errors[0];
    });
  }

  /**
   * Runs the batch, and resolves to the errors of the ops that failed. It rejects only if the batch
   * failed as a whole. Each run sends the same ops, and replaces their outcomes.
   */
  runSettled(): Promise<CaromError[]> {
    return this.#send((errors) => errors);
  }

  async #send<Result>(conclude: (errors: CaromError[]) => Result): Promise<Result> {
    const message = this.begin();
    const { writes } = this;
    const request: Request = { name: "batch", writes, read: (from) => this.readOutcomes(from) };
    let errors;
    try {
      errors = (await this.#router.toWorld(this.#world, request, message)) as CaromError[];
    } catch (error) {
      this.failAll(error as CaromError);
      throw error;
    }
    return conclude(errors);
  }
}
