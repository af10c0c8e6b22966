// Hands each call to its request queue.
import type { Cluster } from "./cluster.js";
import { Deadlines } from "./deadlines.js";
import { encodeRequest, type Message } from "./encode.js";
import { CaromError } from "./errors.js";
import { METHODS } from "./generated/methods.js";
import type { Method, Request } from "./method.js";
import { QueueTable } from "./queue-table.js";
import { RequestQueue } from "./request-queue.js";
import type { NodeInfo } from "./types.js";

const ANY_NODE = "";

export class Router {
  readonly cluster: Cluster;
  /** Goes up whenever a call is sent again, perhaps on another connection. */
  detours = 0;
  readonly #worldQueues: QueueTable;
  readonly #nodeQueues: QueueTable;
  /** The end of the last dump or restore in line. */
  #transfers: Promise<unknown> | undefined;
  #closing: Promise<void> | undefined;
  #closed = false;

  constructor(cluster: Cluster) {
    this.cluster = cluster;
    const deadlines = new Deadlines(cluster.timeout);
    const onDetour = () => this.detours++;
    const queueFor = (world?: string, node?: string) =>
      new RequestQueue(cluster, { world, node, deadlines, onDetour });
    this.#worldQueues = new QueueTable((world) => queueFor(world));
    this.#nodeQueues = new QueueTable((node) =>
      node === ANY_NODE ? queueFor() : queueFor(undefined, node),
    );
  }

  toWorld(world: string, request: Request, message: Message): Promise<unknown> {
    if (this.#closed) {
      const error = closedError();
      request.failed?.(error);
      return Promise.reject(error);
    }
    return this.#worldQueues.get(world).submit(request, message);
  }

  async toServer(method: Method, node?: string, args?: object): Promise<unknown> {
    if (this.#closed) throw closedError();
    const { token } = this.cluster;
    const message = encodeRequest(method, undefined, method === METHODS.hello ? { token } : args);
    return this.#nodeQueues.get(node ?? ANY_NODE).submit(method, message);
  }

  /** Sends a request that makes `world`: to the node of its `template`, or else to a light one. */
  toNewWorld(world: string, request: Request, message: Message, template?: string) {
    const { cluster } = this;
    const free = !this.#closed && this.#worldQueues.get(world).idle && template !== world;
    if (free && (template !== undefined || (cluster.hasChoice && !cluster.knowsOwner(world)))) {
      const choice =
        template === undefined
          ? cluster.lightest(() => this.toServer(METHODS.nodes) as Promise<NodeInfo[]>)
          : this.#locate(template);
      this.#worldQueues.get(world).place(choice);
    }
    return this.toWorld(world, request, message);
  }

  /** A server holds one unfinished dump or restore for each connection, so they take turns. */
  transfer<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#transfers ? this.#transfers.then(work) : work();
    const finish = () => {
      if (this.#transfers === finished) this.#transfers = undefined;
    };
    const finished: Promise<void> = result.then(finish, finish);
    this.#transfers = finished;
    return result;
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#finish());
  }

  async #finish(): Promise<void> {
    while (this.#transfers) await this.#transfers;
    this.#closed = true;
    const queues = [...this.#worldQueues.all(), ...this.#nodeQueues.all()];
    await Promise.all(queues.map((queue) => queue.settled()));
    for (const connection of this.cluster.connections()) connection.end(closedError());
  }

  async #locate(world: string): Promise<string> {
    await this.toWorld(world, METHODS.stats, encodeRequest(METHODS.stats, world));
    return this.cluster.route(world);
  }
}

function closedError(): CaromError {
  return new CaromError("closed", "the client is closed");
}
