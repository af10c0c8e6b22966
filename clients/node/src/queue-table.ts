import type { RequestQueue } from "./request-queue.js";

const LEAST_SLOTS = 4096;

/**
 * The request queues that have calls, by key. A queue that ends leaves its slot empty. To delete
 * it would have V8 rebuild the map in every frame, and a discarded table keeps its values from the
 * young generation's collector.
 */
export class QueueTable {
  readonly #slots = new Map<string, { queue: RequestQueue | undefined }>();
  #mostSlots = LEAST_SLOTS;

  get(key: string): RequestQueue | undefined {
    return this.#slots.get(key)?.queue;
  }

  set(key: string, queue: RequestQueue | undefined): void {
    const slot = this.#slots.get(key);
    if (slot) slot.queue = queue;
    else if (queue) {
      if (this.#slots.size >= this.#mostSlots) this.#dropEmptySlots();
      this.#slots.set(key, { queue });
    }
  }

  all(): RequestQueue[] {
    return [...this.#slots.values()].flatMap(({ queue }) => queue ?? []);
  }

  #dropEmptySlots(): void {
    for (const [key, { queue }] of this.#slots) if (!queue) this.#slots.delete(key);
    this.#mostSlots = LEAST_SLOTS + 2 * this.#slots.size;
  }
}
