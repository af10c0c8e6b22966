// One socket, from its greeting to its end. It pairs answers with requests, and repeats nothing.
import { connect, type Socket } from "node:net";
import { performance } from "node:perf_hooks";
import { endpointOf } from "./address.js";
import { copyMessage, encodeRequest, setRequestId, sizeOf, type Message } from "./encode.js";
import { CaromError, errorFromWire, messageOf } from "./errors.js";
import { METHODS } from "./generated/methods.js";
import { Inbox } from "./inbox.js";
import type { Unpacker } from "./unpacker.js";

/** A request as a connection sees it. Exactly one of `answered` and `lost` is called. */
export interface Exchange {
  readonly message: Message;
  /** Nobody waits for it any more, so it must not be sent. */
  readonly settled: boolean;
  /** Set by the connection: the server may have seen it. */
  written: boolean;
  /** The result can be read only until this returns. */
  answered(answer: CaromError | Unpacker): void;
  lost(cause: CaromError): void;
}

export interface ConnectionOptions {
  token: string | undefined;
  /** How long connecting and greeting may take, in milliseconds. */
  patience: number;
  /** Called before the exchanges hear of the end. */
  onEnd: (wasOpen: boolean) => void;
}

const RESPONSE = 1;
const NOTIFICATION = 2;
/** Pieces below this size are cheaper to join than to hand to the system one by one. */
const SMALL_PIECE = 2048;
const KEEP_ALIVE_MS = 15_000;
/** An HTTP server hangs up on a request, or waits in silence for the end of a line. */
const PORT_HINT = "; check that this is the server's --port, not its --http-port";

/** Runs of small pieces are joined, and large ones are left where they lie. */
function joinSmall(pieces: Message): Uint8Array[] {
  const isSmall = (at: number) => pieces[at].end - pieces[at].start < SMALL_PIECE;
  const joined: Uint8Array[] = [];
  for (let first = 0, next = 1; first < pieces.length; first = next++) {
    while (isSmall(first) && next < pieces.length && isSmall(next)) next++;
    if (next - first === 1) {
      const { block, start, end } = pieces[first];
      joined.push(block.subarray(start, end));
    } else {
      const run = pieces.slice(first, next);
      const bytes = Buffer.allocUnsafe(sizeOf(run));
      copyMessage(run, bytes, 0);
      joined.push(bytes);
    }
  }
  return joined;
}

export class Connection {
  /** Resolves once the greeting is answered, or with the reason why it was not. */
  readonly opened: Promise<CaromError | undefined>;
  readonly #address: string;
  readonly #options: ConnectionOptions;
  readonly #socket: Socket;
  readonly #inbox = new Inbox();
  #state: "opening" | "open" | "ended" = "opening";
  #finishOpening: (failure?: CaromError) => void = () => undefined;
  #unsent: Exchange[] = [];
  /** Oldest first, from `#oldest` on, with consecutive ids. */
  #sent: (Exchange | undefined)[] = [];
  #oldest = 0;
  #nextId = 1;
  #oldestId = 1;
  #flushPlanned = false;
  /** The pings out to learn whether the server still reads. Nothing is sent behind them. */
  #probes = 0;
  #silentSince = 0;

  constructor(address: string, options: ConnectionOptions) {
    this.#address = address;
    this.#options = options;
    const hint = address.startsWith("unix:") ? "" : PORT_HINT;
    const timer = setTimeout(() => {
      this.#fail(`no answer within ${options.patience} ms${hint}`);
    }, options.patience);
    this.opened = new Promise((resolve) => {
      this.#finishOpening = (failure) => {
        clearTimeout(timer);
        resolve(failure);
      };
    });
    this.#socket = connect({
      ...endpointOf(address),
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: KEEP_ALIVE_MS,
      autoSelectFamily: true,
      onread: { buffer: () => this.#inbox.room(), callback: (size) => this.#read(size) },
    });
    this.#socket.on("error", (error: NodeJS.ErrnoException) => {
      this.#fail(error.code ?? error.message, error);
    });
    this.#socket.on("end", () => {
      this.#fail(`the server closed it${this.#state === "opening" ? hint : ""}`);
    });
    // Nothing is sent behind the greeting, so that a failure to open leaves no write in doubt.
    const hello = encodeRequest(METHODS.hello, undefined, { token: options.token });
    this.#socket.write(joinSmall(hello)[0]);
  }

  /** Queues a request. All that are queued in one turn of the event loop leave together. */
  send(exchange: Exchange): void {
    this.#unsent.push(exchange);
    if (this.#flushPlanned) return;
    this.#flushPlanned = true;
    setImmediate(() => {
      this.#flushPlanned = false;
      this.flush();
    });
  }

  flush(): void {
    if (this.#state !== "open" || this.#probes > 0 || this.#unsent.length === 0) return;
    const unsent = this.#unsent;
    this.#unsent = [];
    this.#write(unsent);
  }

  #write(unsent: Exchange[]): void {
    if (this.#sent.length === 0) this.#silentSince = performance.now();
    const pieces: Message = [];
    for (const exchange of unsent) {
      if (exchange.settled) continue;
      setRequestId(exchange.message, this.#nextId);
      this.#sent.push(exchange);
      this.#nextId = (this.#nextId + 1) >>> 0;
      exchange.written = true;
      for (const piece of exchange.message) pieces.push(piece);
    }
    this.#socket.cork();
    for (const piece of joinSmall(pieces)) this.#socket.write(piece);
    this.#socket.uncork();
    for (const exchange of unsent) {
      if (!exchange.written) exchange.lost(new CaromError("timeout", "it was never sent"));
    }
  }

  /** Gives up on a peer that owes an answer and has sent nothing for this long. */
  endIfSilentFor(milliseconds: number): void {
    const silent = this.#sent.length > 0 && performance.now() - this.#silentSince >= milliseconds;
    if (silent) this.#fail("the server stopped answering");
  }

  end(cause: CaromError): void {
    if (this.#state === "ended") return;
    const wasOpen = this.#state === "open";
    this.#state = "ended";
    this.#socket.destroy();
    this.#finishOpening(cause);
    this.#options.onEnd(wasOpen);
    const exchanges = [...this.#sent, ...this.#unsent];
    this.#sent = [];
    this.#unsent = [];
    for (const exchange of exchanges) exchange?.lost(cause);
  }

  #fail(reason: string, cause?: unknown): void {
    const [code, what] =
      this.#state === "open"
        ? (["disconnected", "lost the connection to"] as const)
        : (["unreachable", "cannot connect to"] as const);
    this.end(new CaromError(code, `${what} ${this.#address}: ${reason}`, { cause }));
  }

  #badReply(reason: string): CaromError {
    return new CaromError("bad_reply", `${this.#address} sent ${reason}`);
  }

  #read(size: number): boolean {
    this.#silentSince = performance.now();
    this.#inbox.received(size);
    for (let from; this.#state !== "ended" && (from = this.#inbox.take());) this.#accept(from);
    return true;
  }

  #accept(from: Unpacker): void {
    let kind, id, error;
    try {
      const size = from.atArray() ? from.array() : 0;
      if (size >= 3) [kind, id, error] = [from.number(), from.number(), from.value()];
      if (kind === RESPONSE && size !== 4) kind = undefined;
    } catch (thrown) {
      this.end(this.#badReply(`what cannot be decoded: ${messageOf(thrown)}`));
      return;
    }
    if (kind === RESPONSE) this.#answer(id, error === null ? from : errorFromWire(error));
    else if (kind !== NOTIFICATION) this.end(this.#badReply("what is not MessagePack-RPC"));
    else if (id === "error") this.#turnedAway(errorFromWire((error as unknown[] | null)?.[0]));
  }

  #takeOldest(): Exchange | undefined {
    const exchange = this.#sent.at(this.#oldest);
    if (!exchange) return undefined;
    this.#sent[this.#oldest++] = undefined;
    this.#oldestId = (this.#oldestId + 1) >>> 0;
    if (2 * this.#oldest >= this.#sent.length) {
      this.#sent.splice(0, this.#oldest);
      this.#oldest = 0;
    }
    return exchange;
  }

  #answer(id: unknown, answer: CaromError | Unpacker): void {
    const error = answer instanceof Error ? answer : undefined;
    if (this.#state === "opening" && id === 0) {
      if (error) {
        this.end(error);
        return;
      }
      this.#state = "open";
      this.#finishOpening();
      this.flush();
      return;
    }
    const exchange = id === this.#oldestId ? this.#takeOldest() : undefined;
    if (exchange && error?.code === "too_large") this.#probe();
    if (exchange) exchange.answered(answer);
    else this.end(this.#badReply("an answer to what was not asked"));
  }

  /** After some `too_large`s the server closes, and a write sent into that would be left in doubt. */
  #probe(): void {
    const answered = () => {
      this.#probes--;
      this.flush();
    };
    const message = encodeRequest(METHODS.ping, undefined);
    this.#probes++;
    this.#write([{ message, settled: false, written: false, answered, lost: () => undefined }]);
  }

  /** An error with no id is about the oldest request, and the server reads nothing after that. */
  #turnedAway(error: CaromError): void {
    const culprit = this.#takeOldest();
    if (!culprit) {
      this.end(error);
      return;
    }
    for (const exchange of this.#sent) if (exchange) exchange.written = false;
    culprit.answered(error);
    this.#fail("the server closed it after an earlier request's error");
  }
}
