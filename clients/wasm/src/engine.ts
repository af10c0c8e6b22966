import { encodeRequest } from "../../node/src/encode.js";
import { METHODS } from "../../node/src/generated/methods.js";
import type { Method } from "../../node/src/method.js";
import type { CreateOptions, Greeting, Info, Vec, Vec2, Vec3 } from "../../node/src/types.js";
import { bytesOf } from "./bytes.js";
import { Instance } from "./instance.js";
import { World } from "./world.js";

/** Starts an engine, with no worlds and with memory of its own. */
export async function load(): Promise<Engine> {
  return new Engine(await Instance.start());
}

/** What a server is to carom-client, but in this thread: each call returns its result. */
export class Engine {
  readonly #instance: Instance;

  /** @internal */
  constructor(instance: Instance) {
    this.#instance = instance;
  }

  /** A handle on a world, which need not exist yet. For a 3D one: `world<Vec3>(name)`. */
  world<V extends Vec = Vec2>(name: string): World<V> {
    return new World(this.#instance, name);
  }

  /** Makes a world, and returns its handle. */
  create(name: string, options: CreateOptions<Vec3> & { dims: 3 }): World<Vec3>;
  create(name: string, options?: CreateOptions): World;
  create(name: string, options?: CreateOptions<Vec>): unknown {
    const world = this.world<Vec>(name);
    world.create(options);
    return world;
  }

  /** The names of the worlds, in byte order. */
  worlds(): string[] {
    return this.#ask(METHODS.worlds) as string[];
  }

  /** Which version of Carom this is. */
  hello(): Greeting {
    return this.#ask(METHODS.hello) as Greeting;
  }

  /** Reports the engine's state, such as the memory that its worlds take. */
  info(): Info {
    return this.#ask(METHODS.info) as Info;
  }

  ping(): "pong" {
    return this.#ask(METHODS.ping) as "pong";
  }

  /** Runs one MessagePack-RPC request, and returns the bytes that a server would send back. */
  request(bytes: Uint8Array | ArrayBuffer): Uint8Array {
    return this.#instance.answer(bytesOf(bytes, "request"));
  }

  #ask(method: Method): unknown {
    return this.#instance.call(encodeRequest(method, undefined), method.read);
  }
}
