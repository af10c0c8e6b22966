// A batch's ops and their outcomes, whichever way it is run.
import { encodeBatch, encodeOp, type Message, type Span } from "./encode.js";
import { CaromError, errorFromWire } from "./errors.js";
import { Operations } from "./generated/operations.js";
import { requestOf, type Method } from "./method.js";
import type { BatchOptions, Vec, Vec2 } from "./types.js";

/** One method in a batch. It has its outcome once the batch has run. */
export interface Op<Result> {
  /** The result. Reading it throws the op's error, if there is one. */
  readonly value: Result;
  readonly error: CaromError | undefined;
}

class QueuedOp<Result> implements Op<Result> {
  /** No result is undefined. */
  result: unknown;
  failure: CaromError | undefined;
  next: QueuedOp<unknown> | undefined;

  constructor(readonly method: Method) {}

  get value(): Result {
    const { error } = this;
    if (error) throw error;
    return this.result as Result;
  }

  get error(): CaromError | undefined {
    if (this.result !== undefined || this.failure) return this.failure;
    throw new Error(`${this.method.name} has no outcome yet: await the batch's run() first`);
  }
}

/** What a batch of carom-client and one of carom-wasm share: code that fills one can fill both. */
export type BatchOperations<V extends Vec = Vec2> = Omit<Operations<V, "batch">, never>;

export abstract class BatchBuilder<V extends Vec> extends Operations<V, "batch"> {
  /** @internal Whether any op does. */
  protected writes = false;
  readonly #world: string;
  readonly #options: BatchOptions | undefined;
  // The ops are a linked list. With hundreds of batches under way, V8 would learn to allocate an
  // array literal in its old generation, where it would keep all results alive long after their use.
  #firstOp: QueuedOp<unknown> | undefined;
  #lastOp: QueuedOp<unknown> | undefined;
  #size = 0;
  #firstSpan: Span | undefined;
  #lastSpan: Span | undefined;
  #running = false;

  /** @internal */
  constructor(world: string, options: BatchOptions | undefined) {
    super();
    this.#world = world;
    this.#options = options && { stopOnError: options.stopOnError, ifTick: options.ifTick };
  }

  /** The number of ops. */
  get size(): number {
    return this.#size;
  }

  /** @internal */
  protected ask<Result>(method: Method, args?: object, more?: object): Op<Result> {
    this.#checkNotRunning();
    this.#lastSpan = encodeOp(this.#lastSpan, method, args, more);
    this.#firstSpan ??= this.#lastSpan;
    const op = new QueuedOp<Result>(method);
    if (this.#lastOp) this.#lastOp.next = op;
    else this.#firstOp = op;
    this.#lastOp = op;
    this.#size++;
    this.writes ||= requestOf(method, args).writes;
    return op;
  }

  /** @internal Starts a run, which `readOutcomes` or `failAll` ends. */
  protected begin(): Message {
    this.#checkNotRunning();
    const message = encodeBatch(this.#world, this.#firstSpan, this.#size, this.#options);
    this.#running = true;
    return message;
  }

  /** @internal Returns the errors of the ops that failed. */
  readOutcomes(outcomes: unknown): CaromError[] {
    if (!Array.isArray(outcomes)) throw new TypeError("an array is missing");
    const errors: CaromError[] = [];
    let skipped: CaromError | undefined;
    for (let op = this.#firstOp, i = 0; op; op = op.next, i++) {
      const outcome: unknown = outcomes[i];
      if (i >= outcomes.length) {
        if (errors.length === 0) throw new TypeError("it has fewer results than the batch has ops");
        op.failure = skipped ??= new CaromError(
          "not_run",
          "an earlier op failed, ending the batch",
        );
      } else if (!Array.isArray(outcome) || outcome.length !== 2) {
        throw new TypeError("an op's outcome is no pair");
      } else if (outcome[0] === null) {
        op.result = op.method.read(outcome[1]);
        op.failure = undefined;
      } else errors.push((op.failure = errorFromWire(outcome[0])));
    }
    this.#running = false;
    return errors;
  }

  /** @internal Does nothing if the ops have their outcomes. */
  failAll(error: CaromError): void {
    if (!this.#running) return;
    for (let op = this.#firstOp; op; op = op.next) op.failure = error;
    this.#running = false;
  }

  #checkNotRunning(): void {
    if (this.#running) throw new Error("the batch is running: await it, or start another");
  }
}
