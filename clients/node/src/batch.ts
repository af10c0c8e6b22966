import { joinArguments } from "./arguments.js";
import { encodeBatch, encodeOp, type Message } from "./encode.js";
import { CaromError, errorFromWire, unsendable } from "./errors.js";
import { Operations } from "./generated/operations.js";
import type { Method } from "./method.js";
import type { Request } from "./request-queue.js";
import type { BatchOptions, Vec, Vec2 } from "./types.js";

/** One method in a batch. It has its outcome once the batch has run. */
export interface Op<Result> {
  /** The result. Reading it throws the op's error, if there is one. */
  readonly value: Result;
  readonly error: CaromError | undefined;
}

class QueuedOp<Result> implements Op<Result> {
  outcome: { result: unknown } | CaromError | undefined;

  constructor(readonly method: Method) {}

  get value(): Result {
    const outcome = this.#known();
    if (outcome instanceof CaromError) throw outcome;
    return outcome.result as Result;
  }

  get error(): CaromError | undefined {
    const outcome = this.#known();
    return outcome instanceof CaromError ? outcome : undefined;
  }

  #known(): { result: unknown } | CaromError {
    if (this.outcome) return this.outcome;
    throw new Error(`${this.method.name} has no outcome yet: await the batch's run() first`);
  }
}

/** Methods that run in order on one world, with nothing in between, in one round trip. */
export class Batch<V extends Vec = Vec2> extends Operations<V, "batch"> {
  readonly #world: Uint8Array;
  readonly #send: (request: Request, message: Message) => Promise<unknown>;
  readonly #options: BatchOptions;
  readonly #ops: QueuedOp<unknown>[] = [];
  readonly #encoded: Uint8Array[] = [];
  #running = false;

  /** @internal */
  constructor(
    world: Uint8Array,
    send: (request: Request, message: Message) => Promise<unknown>,
    options: BatchOptions,
  ) {
    super();
    this.#world = world;
    this.#send = send;
    this.#options = { stopOnError: options.stopOnError, ifTick: options.ifTick };
  }

  /** The number of ops. */
  get size(): number {
    return this.#ops.length;
  }

  /** Runs the batch, and rejects if any op failed. The other ops have their results even then. */
  async run(): Promise<void> {
    const errors = await this.runSettled();
    if (errors.length > 0) throw errors[0];
  }

  /**
   * Runs the batch, and resolves to the errors of the ops that failed. It rejects only if the batch
   * failed as a whole. Each run sends the same ops, and replaces their outcomes.
   */
  async runSettled(): Promise<CaromError[]> {
    this.#checkNotRunning();
    const message = encodeBatch(this.#world, this.#encoded, this.#options);
    const writes = this.#ops.some((op) => op.method.writes);
    const request = { name: "batch", writes, read: (results: unknown) => this.#read(results) };
    this.#running = true;
    try {
      return (await this.#send(request, message)) as CaromError[];
    } catch (error) {
      for (const op of this.#ops) op.outcome = error as CaromError;
      throw error;
    } finally {
      this.#running = false;
    }
  }

  /** @internal */
  protected ask<Result>(method: Method, args?: object, more?: object): Op<Result> {
    this.#checkNotRunning();
    try {
      this.#encoded.push(encodeOp(method, joinArguments(method, args, more)));
    } catch (cause) {
      throw unsendable(method.name, cause);
    }
    const op = new QueuedOp<Result>(method);
    this.#ops.push(op);
    return op;
  }

  #checkNotRunning(): void {
    if (this.#running) throw new Error("the batch is running: await it, or start another");
  }

  #read(reply: unknown): CaromError[] {
    const results = reply as [error: unknown, result: unknown][];
    const errors: CaromError[] = [];
    let skipped: CaromError | undefined;
    this.#ops.forEach((op, index) => {
      if (index >= results.length && errors.length > 0) {
        op.outcome = skipped ??= new CaromError(
          "not_run",
          "an earlier op failed, ending the batch",
        );
        return;
      }
      const [error, result] = results[index];
      if (error === null) op.outcome = { result: op.method.read(result) };
      else errors.push((op.outcome = errorFromWire(error)));
    });
    return errors;
  }
}
