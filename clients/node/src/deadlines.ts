import { performance } from "node:perf_hooks";

/** What waits in `Deadlines`, which owns these fields. */
export abstract class Expiring {
  deadline = 0;
  earlier: Expiring | undefined;
  later: Expiring | undefined;

  abstract expire(): void;
}

/** A client's calls all have the same timeout, so they expire in order and one timer serves all. */
export class Deadlines {
  readonly #timeout: number;
  #first: Expiring | undefined;
  #last: Expiring | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(timeout: number) {
    this.#timeout = timeout;
  }

  add(item: Expiring): void {
    if (this.#timeout === Infinity) return;
    item.deadline = Math.ceil(performance.now() + this.#timeout);
    item.earlier = this.#last;
    if (this.#last) this.#last.later = item;
    else this.#first = item;
    this.#last = item;
    this.#timer ??= setTimeout(() => this.#expireDue(), this.#timeout);
  }

  remove(item: Expiring): void {
    const { earlier, later } = item;
    if (!earlier && this.#first !== item) return;
    if (earlier) earlier.later = later;
    else this.#first = later;
    if (later) later.earlier = earlier;
    else this.#last = earlier;
    item.earlier = item.later = undefined;
    if (this.#first) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #expireDue(): void {
    this.#timer = undefined;
    const now = performance.now();
    for (let item; (item = this.#first) && item.deadline <= now;) {
      this.remove(item);
      item.expire();
    }
    if (this.#first)
      this.#timer ??= setTimeout(() => this.#expireDue(), this.#first.deadline - now);
  }
}
