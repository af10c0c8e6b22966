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
  constructor(router: Router, world: string, options?: BatchOptions) {
    super(world, options);
    this.#router = router;
    this.#world = world;
  }

  /** Runs the batch, and rejects if any op failed. The other ops have their results even then. */
  run(): Promise<void> {
    return this.#send(true) as Promise<void>;
  }

  /**
   * Runs the batch, and resolves to the errors of the ops that failed. It rejects only if the batch
   * failed as a whole. Each run sends the same ops, and replaces their outcomes.
   */
  runSettled(): Promise<CaromError[]> {
    return this.#send(false) as Promise<CaromError[]>;
  }

  #send(strict: boolean): Promise<unknown> {
    try {
      return this.#router.toWorld(this.#world, new Run(this, this.writes, strict), this.begin());
    } catch (error) {
      return Promise.reject(error);
    }
  }
}

/** One run of a batch. With hundreds under way, a second promise for each would cost dearly. */
class Run implements Request {
  readonly name = "batch";

  constructor(
    readonly batch: Pick<Batch, "readOutcomes" | "failAll">,
    readonly writes: boolean,
    readonly strict: boolean,
  ) {}

  read(outcomes: unknown): CaromError[] | undefined {
    const errors = this.batch.readOutcomes(outcomes);
    if (this.strict && errors.length > 0) throw errors[0];
    return this.strict ? undefined : errors;
  }

  failed(error: CaromError): void {
    this.batch.failAll(error);
  }
}
