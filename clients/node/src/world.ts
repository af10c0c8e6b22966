import { Batch } from "./batch.js";
import { encodeRequest, type Message } from "./encode.js";
import { METHODS } from "./generated/methods.js";
import { WorldOperations } from "./generated/operations.js";
import { requestOf, type Method, type Request } from "./method.js";
import type { Router } from "./router.js";
import { dumpInChunks, restoreInChunks } from "./transfer.js";
import type {
  BatchOptions,
  CreateOptions,
  DumpArgs,
  RestoreArgs,
  RestoreChunkArgs,
  Vec,
  Vec2,
} from "./types.js";

/** A handle on a world by its name. Its calls run in the order made, awaited or not. */
export class World<V extends Vec = Vec2> extends WorldOperations<V, "remote"> {
  readonly name: string;
  readonly #router: Router;

  /** @internal */
  constructor(router: Router, name: string) {
    super();
    this.name = name;
    this.#router = router;
  }

  /** Makes the world. False if `ifMissing` found it there. */
  async create(options: CreateOptions<V> = {}): Promise<boolean> {
    const message = this.#encode(METHODS.create, options);
    const made = this.#router.toNewWorld(this.name, METHODS.create, message, options.from);
    return (await made) as boolean;
  }

  /** Deletes the world. */
  async drop(): Promise<void> {
    await this.ask(METHODS.drop);
    this.#router.cluster.forget(this.name);
  }

  /** Starts a batch. Nothing is sent until its `run`. */
  batch(options?: BatchOptions): Batch<V> {
    return new Batch(this.#router, this.name, options);
  }

  /** Saves a world of any size as bytes. */
  dump(options: DumpArgs = {}): Promise<Uint8Array> {
    return this.#router.transfer(() => dumpInChunks(this.#router, this, options.history));
  }

  /** Makes the world from a dump of any size. Await it before using the world or changing `dump`. */
  restore(dump: Uint8Array, options: RestoreArgs = {}): Promise<void> {
    return this.#router.transfer(() => restoreInChunks(this.#router, this, dump, options.durable));
  }

  /** Sends the next piece of a dump of `size` bytes. True once the last has made the world. */
  async restoreChunk(args: RestoreChunkArgs): Promise<boolean> {
    const message = this.#encode(METHODS.restoreChunk, args);
    // Only the last piece changes anything.
    const writes = (args.offset ?? 0) + args.chunk.length >= args.size;
    const request: Request = { ...METHODS.restoreChunk, writes };
    const made = args.offset
      ? this.#router.toWorld(this.name, request, message)
      : this.#router.toNewWorld(this.name, request, message);
    return (await made) as boolean;
  }

  /** Hands the world to the node of this name. */
  async migrate(to: string): Promise<void> {
    await this.ask(METHODS.migrate, { to });
  }

  /** @internal */
  protected ask<Result>(method: Method, args?: object, more?: object): Promise<Result> {
    try {
      const message = this.#encode(method, args, more);
      return this.#router.toWorld(this.name, requestOf(method, args), message) as Promise<Result>;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  #encode(method: Method, args?: object, more?: object): Message {
    return encodeRequest(method, this.name, args, more);
  }
}
