import type { RequestQueue } from "./request-queue.js";

const LEAST_SIZE = 4096;

/** Request queues by key. An idle one is kept for its world's next frame, until there are many. */
export class QueueTable {
  readonly #queues = new Map<string, RequestQueue>();
  readonly #make: (key: string) => RequestQueue;
  #mostQueues = LEAST_SIZE;

  constructor(make: (key: string) => RequestQueue) {
    this.#make = make;
  }

  get(key: string): RequestQueue {
    let queue = this.#queues.get(key);
    if (queue && !queue.spent) return queue;
    if (this.#queues.size >= this.#mostQueues) this.#dropIdle();
    this.#queues.set(key, (queue = this.#make(key)));
    return queue;
  }

  all(): RequestQueue[] {
    return [...this.#queues.values()];
  }

  #dropIdle(): void {
    for (const [key, queue] of this.#queues) if (queue.idle) this.#queues.delete(key);
    this.#mostQueues = LEAST_SIZE + 2 * this.#queues.size;
  }
}
