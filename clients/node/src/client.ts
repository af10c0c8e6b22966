import { endianness } from "node:os";
import { DEFAULT_ADDRESS, normalAddress } from "./address.js";
import { Cluster } from "./cluster.js";
import { METHODS } from "./generated/methods.js";
import { NodeOperations } from "./generated/operations.js";
import type { Method } from "./method.js";
import { Router } from "./router.js";
import type { CreateOptions, Greeting, NodeInfo, Vec, Vec2, Vec3 } from "./types.js";
import { World } from "./world.js";

const DEFAULT_TIMEOUT_MS = 10_000;
/** Node's timers fire at once for anything longer. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export interface ConnectOptions {
  token?: string;
  /** The milliseconds that each call may take, retries included: 10000, or Infinity for no limit. */
  timeout?: number;
}

/**
 * Connects to a server, or to the first node of a cluster that answers.
 *
 * @param address `host`, `host:port`, `[::1]:port` or `unix:PATH`; or several, in an array or with
 * commas in between.
 */
export async function connect(
  address: string | readonly string[] = DEFAULT_ADDRESS,
  { token, timeout = DEFAULT_TIMEOUT_MS }: ConnectOptions = {},
): Promise<Client> {
  if (endianness() !== "LE") throw new Error("carom-client needs a little-endian machine");
  if (!(timeout > 0 && (timeout <= LONGEST_TIMEOUT_MS || timeout === Infinity))) {
    throw new RangeError(`timeout must be milliseconds above 0, or Infinity, got ${timeout}`);
  }
  const given: unknown = typeof address === "string" ? address.split(",") : address;
  if (!Array.isArray(given) || given.length === 0) {
    throw new TypeError("connect takes an address or a list of them, and then its options");
  }
  const seeds = new Set(given.map((seed) => normalAddress(String(seed).trim())));
  const cluster = new Cluster([...seeds], token, timeout);
  await cluster.open();
  return new Client(new Router(cluster));
}

/**
 * A connection to a server, or to the nodes of a cluster. It reconnects by itself.
 *
 * Where a method takes a `node`, that is the address to ask. Without one, any node answers.
 */
export class Client extends NodeOperations {
  readonly #router: Router;

  /** @internal */
  constructor(router: Router) {
    super();
    this.#router = router;
  }

  /** A handle on a world, without asking the server. For a 3D one: `world<Vec3>(name)`. */
  world<V extends Vec = Vec2>(name: string): World<V> {
    return new World(this.#router, name);
  }

  /** Makes a world, and returns its handle. */
  create(name: string, options: CreateOptions<Vec3> & { dims: 3 }): Promise<World<Vec3>>;
  create(name: string, options?: CreateOptions): Promise<World>;
  async create(name: string, options?: CreateOptions<Vec>): Promise<unknown> {
    const world = this.world<Vec>(name);
    await world.create(options);
    return world;
  }

  /** Which server this is. The token was given on connecting. */
  hello(node?: string): Promise<Greeting> {
    return this.ask(METHODS.hello, node);
  }

  /** The live nodes. */
  nodes(): Promise<NodeInfo[]> {
    return this.ask(METHODS.nodes);
  }

  /** Has a node hand its worlds to the others, and counts them. With a list of nodes, name one. */
  async drain(node?: string): Promise<number> {
    const { seeds } = this.#router.cluster;
    if (node === undefined && seeds.length > 1) {
      throw new TypeError("drain needs the address of a node, since the client has several");
    }
    return this.ask(METHODS.drain, node ?? seeds[0]);
  }

  /** Sends the calls made so far at once, so that the server works while this thread does. */
  flush(): void {
    for (const connection of this.#router.cluster.connections()) connection.flush();
  }

  /** Lets the calls under way finish, and then disconnects. */
  close(): Promise<void> {
    return this.#router.close();
  }

  /** @internal */
  protected async ask<Result>(method: Method, node?: string, args?: object): Promise<Result> {
    const address = node === undefined ? undefined : normalAddress(node);
    return (await this.#router.toServer(method, address, args)) as Result;
  }
}
