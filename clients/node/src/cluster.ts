// The nodes that the client knows: their connections, which of them are down, and who owns what.
import { performance } from "node:perf_hooks";
import { advertisedAddress } from "./address.js";
import { Connection } from "./connection.js";
import { CaromError } from "./errors.js";
import type { NodeInfo } from "./types.js";

const SHUN_MS = 1000;
const LOADS_LAST_MS = 5000;
const LONGEST_PATIENCE_MS = 10_000;
const MOST_OWNERS = 1 << 18;

interface Loads {
  byAddress: Map<string, number>;
  /** What one more world is likely to add. */
  perWorld: number;
}

function loadsOf(nodes: NodeInfo[]): Loads {
  const load = nodes.reduce((sum, node) => sum + node.load, 0);
  const worlds = nodes.reduce((sum, node) => sum + node.worlds, 0);
  const byAddress = new Map<string, number>();
  // A lone server leaves no choice, and may not know the address that reaches it.
  for (const node of nodes.length > 1 ? nodes : []) {
    const address = advertisedAddress(node.address);
    if (address && !node.draining) byAddress.set(address, load > 0 ? node.load : node.worlds);
  }
  return { byAddress, perWorld: load > 0 ? load / (worlds + 1) : 1 };
}

export class Cluster {
  readonly seeds: readonly string[];
  readonly timeout: number;
  readonly token: string | undefined;
  /** Every address, with the time until which others are preferred to it. */
  readonly #shunnedUntil = new Map<string, number>();
  readonly #connections = new Map<string, Connection>();
  readonly #owners = new Map<string, string>();
  #home: string;
  #loads: Promise<Loads> | undefined;
  #loadsExpire = 0;

  constructor(seeds: readonly string[], token: string | undefined, timeout: number) {
    this.seeds = seeds;
    this.timeout = timeout;
    this.token = token;
    this.#home = seeds[0];
    for (const seed of seeds) this.#learn(seed);
  }

  get hasChoice(): boolean {
    return this.#shunnedUntil.size > 1;
  }

  /** Tries each seed once, until one answers. */
  async open(): Promise<void> {
    const failures: CaromError[] = [];
    for (const seed of this.seeds) {
      this.#home = seed;
      const failure = await this.connectionTo(seed).opened;
      if (!failure) return;
      if (failure.code === "unauthorized" || this.seeds.length === 1) throw failure;
      failures.push(failure);
    }
    throw new CaromError("unreachable", failures.map((failure) => failure.message).join("; "));
  }

  connectionTo(address: string): Connection {
    let connection = this.#connections.get(address);
    if (connection) return connection;
    // A silent node must not use up the time that the others need.
    const share = this.hasChoice ? Math.ceil(this.timeout / 3) : this.timeout;
    connection = new Connection(address, {
      token: this.token,
      patience: Number.isFinite(share) ? share : LONGEST_PATIENCE_MS,
      onEnd: (wasOpen) => {
        this.#connections.delete(address);
        if (wasOpen || !this.#shunnedUntil.has(address)) return;
        this.#shunnedUntil.set(address, performance.now() + SHUN_MS);
      },
    });
    this.#connections.set(address, connection);
    return connection;
  }

  connections(): Connection[] {
    return [...this.#connections.values()];
  }

  /** The best guess at where to ask about `world`, or to call a server method without one. */
  route(world: string | undefined): string {
    if (!this.hasChoice) return this.#home;
    if (this.#isShunned(this.#home)) this.#home = this.after(this.#home);
    const owner = world === undefined ? undefined : this.#owners.get(world);
    return owner === undefined || this.#isShunned(owner) ? this.#home : owner;
  }

  /** The next node in turn, and one that is not shunned if there is any. */
  after(address: string): string {
    const all = [...this.#shunnedUntil.keys()];
    const start = all.indexOf(address) + 1;
    const inTurn = [...all.slice(start), ...all.slice(0, start)];
    return inTurn.find((other) => !this.#isShunned(other)) ?? inTurn[0];
  }

  knowsOwner(world: string): boolean {
    return this.#owners.has(world);
  }

  remember(world: string, address: string): void {
    this.#learn(address);
    if (this.#owners.size >= MOST_OWNERS) this.#owners.clear();
    if (this.hasChoice) this.#owners.set(world, address);
  }

  forget(world: string): void {
    this.#owners.delete(world);
  }

  /** A node for a new world. Each choice counts against it, so that a burst of them spreads. */
  async lightest(askNodes: () => Promise<NodeInfo[]>): Promise<string | undefined> {
    if (!this.#loads || performance.now() >= this.#loadsExpire) {
      this.#loadsExpire = performance.now() + LOADS_LAST_MS;
      this.#loads = askNodes().then(loadsOf);
    }
    const { byAddress, perWorld } = await this.#loads;
    let lightest: string | undefined;
    let least = Infinity;
    for (const [address, load] of byAddress) {
      this.#learn(address);
      if (load < least && !this.#isShunned(address)) [lightest, least] = [address, load];
    }
    if (lightest !== undefined) byAddress.set(lightest, least + perWorld);
    return lightest;
  }

  #learn(address: string): void {
    if (!this.#shunnedUntil.has(address)) this.#shunnedUntil.set(address, 0);
  }

  #isShunned(address: string): boolean {
    const until = this.#shunnedUntil.get(address) ?? 0;
    return until > 0 && until > performance.now();
  }
}
