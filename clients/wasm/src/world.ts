import { encodeRequest } from "../../node/src/encode.js";
import { METHODS } from "../../node/src/generated/methods.js";
import { WorldOperations } from "../../node/src/generated/operations.js";
import type { Method } from "../../node/src/method.js";
import type * as T from "../../node/src/types.js";
import { Batch } from "./batch.js";
import { bytesOf } from "./bytes.js";
import type { Instance } from "./instance.js";

const CHUNK_SIZE = 4 << 20;

/** A handle on a world by its name. */
export class World<V extends T.Vec = T.Vec2> extends WorldOperations<V, "local"> {
  readonly name: string;
  readonly #instance: Instance;

  /** @internal */
  constructor(instance: Instance, name: string) {
    super();
    this.name = name;
    this.#instance = instance;
  }

  /** Makes the world. False if `ifMissing` found it there. */
  create(options?: T.CreateOptions<V>): boolean {
    return this.ask(METHODS.create, options);
  }

  /** Deletes the world. Its memory serves the engine's other worlds. */
  drop(): void {
    this.ask(METHODS.drop);
  }

  /** Starts a batch. Nothing happens until its `run`. */
  batch(options?: T.BatchOptions): Batch<V> {
    return new Batch(this.#instance, this.name, options);
  }

  /** Saves a world of any size as bytes. */
  dump(options: T.DumpArgs = {}): Uint8Array {
    const { size, chunk: first } = this.dumpChunk({ history: options.history });
    if (first.length === size) return first;
    const dump = new Uint8Array(size);
    dump.set(first);
    for (let offset = first.length; offset < size;) {
      const { chunk } = this.dumpChunk({ offset });
      dump.set(chunk, offset);
      offset += chunk.length;
    }
    return dump;
  }

  /** Makes the world from a dump of any size, a server's or an engine's. */
  restore(dump: Uint8Array | ArrayBuffer): void {
    const bytes = bytesOf(dump, "restore");
    let offset = 0;
    do {
      const chunk = bytes.subarray(offset, offset + CHUNK_SIZE);
      this.restoreChunk({ chunk, offset, size: bytes.length });
      offset += CHUNK_SIZE;
    } while (offset < bytes.length);
  }

  /** Takes the next piece of a dump of `size` bytes. True once the last has made the world. */
  restoreChunk(args: T.RestoreChunkArgs): boolean {
    return this.ask(METHODS.restoreChunk, args);
  }

  /** @internal */
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- as in the base
  protected ask<Result>(method: Method, args?: object, more?: object): Result {
    const message = encodeRequest(method, this.name, args, more);
    return this.#instance.call(message, method.read) as Result;
  }
}
