// Calls that must run in the order made: those to one world, or the server methods of one node.
//
// While all goes well they are pipelined. Once one must be asked again the queue holds new calls
// back and hears out those in flight. Then it sends the first alone, and the rest when that is
// answered. A call is sent again only if it cannot have run, or if it only reads.
import { advertisedAddress } from "./address.js";
import type { Cluster } from "./cluster.js";
import type { Connection, Exchange } from "./connection.js";
import { Expiring, type Deadlines } from "./deadlines.js";
import type { Message } from "./encode.js";
import { CaromError, inDoubt, messageOf } from "./errors.js";
import type { Request } from "./method.js";

const FIRST_PAUSE_MS = 2;
const LONGEST_PAUSE_MS = 250;
/** Another connection would end the same way. */
const FINAL_LOSSES = ["unauthorized", "closed", "bad_reply"];

export interface QueueOptions {
  /** The world whose owner to follow. */
  world?: string;
  /** The node to ask, and no other. */
  node?: string;
  deadlines: Deadlines;
  onDetour: () => void;
}

class Call extends Expiring implements Exchange {
  settled = false;
  written = false;
  /** Why it had to be asked again. */
  setback: CaromError | undefined;

  constructor(
    readonly queue: RequestQueue,
    readonly request: Request,
    readonly message: Message,
    readonly resolve: (result: unknown) => void,
    readonly reject: (error: CaromError) => void,
  ) {
    super();
  }

  expire(): void {
    this.queue.expire(this);
  }

  answered(error: CaromError | undefined, result?: unknown): void {
    this.queue.answered(this, error, result);
  }

  lost(cause: CaromError): void {
    this.queue.lost(this, cause);
  }
}

export class RequestQueue {
  readonly #cluster: Cluster;
  readonly #options: QueueOptions;
  #address = "";
  #connection: Connection | undefined;
  #unsettled = 0;
  #inFlight = 0;
  /** Sent, and to be sent again. */
  #setBack: Call[] = [];
  /** Held back, behind those. */
  #waiting: Call[] = [];
  #holding = false;
  #hasHeld = false;
  #placing = false;
  #attempts = 0;
  #pause: NodeJS.Timeout | undefined;
  #lastSetback: CaromError | undefined;
  #onSettled: (() => void) | undefined;

  constructor(cluster: Cluster, options: QueueOptions) {
    this.#cluster = cluster;
    this.#options = options;
  }

  get idle(): boolean {
    return this.#unsettled === 0 && this.#inFlight === 0 && !this.#placing;
  }

  /** Idle, with what is left of its retries. Later calls need a new queue. */
  get spent(): boolean {
    return this.#hasHeld && this.idle;
  }

  submit(request: Request, message: Message): Promise<unknown> {
    if (this.idle) this.#route();
    return new Promise((resolve, reject) => {
      const call = new Call(this, request, message, resolve, reject);
      this.#options.deadlines.add(call);
      this.#unsettled++;
      if (this.#holding) this.#waiting.push(call);
      else this.#send(call);
    });
  }

  /** Holds the calls of an idle queue until `choice` says where they should go. */
  place(choice: Promise<string | undefined>): void {
    this.#route();
    this.#holding = this.#hasHeld = this.#placing = true;
    const go = (address?: string) => {
      this.#placing = false;
      if (this.#unsettled === 0) return;
      if (address !== undefined) this.#turnTo(address);
      this.#advance();
    };
    choice.then(go, () => go());
  }

  /** Resolves when every call has its result or its error. For one caller only. */
  settled(): Promise<void> {
    if (this.#unsettled === 0) return Promise.resolve();
    return new Promise((resolve) => (this.#onSettled = resolve));
  }

  answered(call: Call, error: CaromError | undefined, result: unknown): void {
    const owner = error?.code === "moved" ? advertisedAddress(error.address) : undefined;
    if (error && (owner !== undefined || error.code === "unavailable")) {
      this.#retry(call, error, owner);
    } else if (this.#setBack.length > 0 && !(call.request.writes && mayHaveRun(error))) {
      // It changed nothing, but its answer lacks what the calls before it will do.
      this.#retry(call, this.#setBack[0].setback);
    } else {
      this.#failOvertaken();
      this.#attempts = 0;
      this.#lastSetback = undefined;
      this.#deliver(call, error, result);
    }
    this.#inFlight--;
    this.#advance();
  }

  lost(call: Call, cause: CaromError): void {
    if (call.written && call.request.writes) {
      this.#failOvertaken();
      this.#fail(call, cause);
    } else if (FINAL_LOSSES.includes(cause.code)) this.#fail(call, cause);
    else if (!call.settled) this.#retry(call, cause);
    this.#inFlight--;
    this.#advance();
  }

  #route(): void {
    this.#address = this.#options.node ?? this.#cluster.route(this.#options.world);
  }

  #send(call: Call): void {
    this.#inFlight++;
    this.#connection = this.#cluster.connectionTo(this.#address);
    this.#connection.send(call);
  }

  #turnTo(address: string): void {
    this.#address = address;
    if (this.#options.world !== undefined) this.#cluster.remember(this.#options.world, address);
  }

  #retry(call: Call, setback: CaromError | undefined, owner?: string): void {
    const { node, onDetour } = this.#options;
    if (node === undefined && owner !== undefined) this.#turnTo(owner);
    else if (node === undefined && this.#setBack.length === 0) {
      // The node that cannot serve may have lost the world to another, which any other will know.
      if (setback?.code !== "disconnected") this.#turnTo(this.#cluster.after(this.#address));
    }
    call.written = false;
    call.setback = setback;
    this.#setBack.push(call);
    this.#holding = this.#hasHeld = true;
    this.#lastSetback = setback;
    onDetour();
  }

  /** A later write has run, or may have, so asking these again would break the order. */
  #failOvertaken(): void {
    if (this.#setBack.length === 0) return;
    for (const call of this.#setBack.splice(0)) this.#settle(call, call.setback);
  }

  #advance(): void {
    if (this.#inFlight > 0) return;
    if (this.#unsettled === 0) clearTimeout(this.#pause);
    else if (this.#holding && !this.#placing && !this.#pause) {
      if (this.#setBack.length === 0) this.#release();
      else this.#planRetry();
    }
  }

  #release(): void {
    this.#holding = false;
    for (const call of this.#waiting.splice(0)) if (!call.settled) this.#send(call);
  }

  #planRetry(): void {
    this.#waiting = this.#setBack.splice(0).concat(this.#waiting);
    const attempt = this.#attempts++;
    if (attempt === 0 && this.#lastSetback?.code !== "unavailable") {
      this.#sendFirst();
      return;
    }
    // The jitter keeps clients that failed together from returning together.
    const pause = Math.min(FIRST_PAUSE_MS * 2 ** attempt, LONGEST_PAUSE_MS);
    this.#pause = setTimeout(() => this.#sendFirst(), pause * (1 - Math.random() / 2));
  }

  #sendFirst(): void {
    this.#pause = undefined;
    this.#waiting = this.#waiting.filter((call) => !call.settled);
    const first = this.#waiting.shift();
    if (first) this.#send(first);
  }

  expire(call: Call): void {
    const { timeout } = this.#cluster;
    const late = `${call.request.name}: no answer from ${this.#address} within ${timeout} ms`;
    const doubtful = call.written && call.request.writes;
    this.#fail(call, (doubtful ? undefined : this.#lastSetback) ?? new CaromError("timeout", late));
    // A call that had little time left when it was sent says nothing against the connection.
    if (this.#inFlight > 0) this.#connection?.endIfSilentFor(timeout / 2);
    else this.#advance();
  }

  #deliver(call: Call, error: CaromError | undefined, result: unknown): void {
    if (call.settled) return;
    if (error) {
      if (error.code === "bad_reply") this.#fail(call, error);
      else this.#settle(call, error);
    } else {
      try {
        this.#settle(call, undefined, call.request.read(result));
      } catch (thrown) {
        const message = `${call.request.name}: the result cannot be read: ${messageOf(thrown)}`;
        if (thrown instanceof CaromError) this.#settle(call, thrown);
        else this.#fail(call, new CaromError("bad_reply", message));
      }
    }
  }

  /** Ends a call of which the server gave no account. */
  #fail(call: Call, cause: CaromError): void {
    this.#settle(call, call.written && call.request.writes ? inDoubt(cause) : cause);
  }

  #settle(call: Call, error: CaromError | undefined, result?: unknown): void {
    if (call.settled) return;
    call.settled = true;
    this.#options.deadlines.remove(call);
    if (error) {
      call.request.failed?.(error);
      call.reject(error);
    } else call.resolve(result);
    if (--this.#unsettled === 0) this.#onSettled?.();
  }
}

function mayHaveRun(error: CaromError | undefined): boolean {
  return !error || error.outcomeUnknown || error.code === "bad_reply";
}
