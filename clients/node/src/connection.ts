// One socket, from its greeting to its end. It pairs answers with requests, and repeats nothing.
import { connect, type Socket } from "node:net";
import { performance } from "node:perf_hooks";
import { endpointOf } from "./address.js";
import { copySpans, encodeRequest, sizeOf, type Message, type Span } from "./encode.js";
import { CaromError, errorFromWire, messageOf } from "./errors.js";
import { METHODS } from "./generated/methods.js";
import { Inbox } from "./inbox.js";

/** A request as a connection sees it. Exactly one of `answered` and `lost` is called. */
export interface Exchange {
  readonly message: Message;
  /** Nobody waits for it any more, so it must not be sent. */
  readonly settled: boolean;
  /** Set by the connection: the server may have seen it. */
  written: boolean;
  answered(error: CaromError | undefined, result?: unknown): void;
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
/** Messages below this size are cheaper to join than to hand to the system one by one. */
const SMALL_MESSAGE = 16 << 10;
const KEEP_ALIVE_MS = 15_000;
/** An HTTP server hangs up on a request, or waits in silence for the end of a line. */
const PORT_HINT = "; check that this is the server's --port, not its --http-port";

/** Runs of small messages are joined, and large ones are left where they lie. */
function joinSmall(messages: Message[]): Uint8Array[] {
  const pieces: Uint8Array[] = [];
  let run: Message[] = [];
  let runSize = 0;
  function endRun(): void {
    if (runSize === 0) return;
    const bytes = Buffer.allocUnsafe(runSize);
    run.reduce((at, { first }) => copySpans(first, bytes, at), 0);
    pieces.push(bytes);
    [run, runSize] = [[], 0];
  }
  for (const message of messages) {
    const size = sizeOf(message.first);
    if (size < SMALL_MESSAGE) {
      run.push(message);
      runSize += size;
      continue;
    }
    endRun();
    for (let span: Span | undefined = message.first; span; span = span.next) {
      pieces.push(span.block.subarray(span.start, span.end));
    }
  }
  endRun();
  return pieces;
}

export class Connection {
  /** Resolves once the greeting is answered, or with the reason why it was not. */
  readonly opened: Promise<CaromError | undefined>;
  readonly #address: string;
  readonly #options: ConnectionOptions;
  readonly #socket: Socket;
  readonly #inbox = new Inbox((message) => this.#accept(message));
  readonly #helloId: number;
  #state: "opening" | "open" | "ended" = "opening";
  #finishOpening: (failure?: CaromError) => void = () => undefined;
  #unsent: Exchange[] = [];
  /** Oldest first, from `#oldest` on. */
  #sent: (Exchange | undefined)[] = [];
  #oldest = 0;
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
      this.#failOnceDrained(() => error.code ?? error.message, error);
    });
    this.#socket.on("end", () => {
      this.#failOnceDrained(() => `the server closed it${this.#state === "opening" ? hint : ""}`);
    });
    this.#inbox.drained.catch((thrown: unknown) => {
      this.end(this.#badReply(`what cannot be decoded: ${messageOf(thrown)}`));
    });
    // Nothing is sent behind the greeting, so that a failure to open leaves no write in doubt.
    const hello = encodeRequest(METHODS.hello, undefined, { token: options.token });
    this.#helloId = hello.id;
    this.#socket.write(joinSmall([hello])[0]);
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
    const messages: Message[] = [];
    for (const exchange of unsent) {
      if (exchange.settled) continue;
      this.#sent.push(exchange);
      exchange.written = true;
      messages.push(exchange.message);
    }
    this.#socket.cork();
    for (const piece of joinSmall(messages)) this.#socket.write(piece);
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
    this.#inbox.end();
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
    return true;
  }

  /** The answers that came before the end still count. */
  #failOnceDrained(reason: () => string, cause?: unknown): void {
    const fail = () => this.#fail(reason(), cause);
    this.#inbox.end();
    this.#inbox.drained.then(fail, fail);
  }

  #accept(message: unknown): void {
    if (this.#state === "ended") return;
    const parts: unknown[] = Array.isArray(message) ? message : [];
    if (parts[0] === RESPONSE && parts.length === 4) {
      this.#answer(parts[1], parts[2] === null ? undefined : errorFromWire(parts[2]), parts[3]);
    } else if (parts[0] !== NOTIFICATION || parts.length < 3) {
      this.end(this.#badReply("what is not MessagePack-RPC"));
    } else if (parts[1] === "error") {
      this.#turnedAway(errorFromWire((parts[2] as unknown[] | null)?.[0]));
    }
  }

  #takeOldest(): Exchange | undefined {
    const exchange = this.#sent.at(this.#oldest);
    if (!exchange) return undefined;
    this.#sent[this.#oldest++] = undefined;
    if (2 * this.#oldest >= this.#sent.length) {
      this.#sent.splice(0, this.#oldest);
      this.#oldest = 0;
    }
    return exchange;
  }

  #answer(id: unknown, error: CaromError | undefined, result: unknown): void {
    if (this.#state === "opening" && id === this.#helloId) {
      if (error) {
        this.end(error);
        return;
      }
      this.#state = "open";
      this.#finishOpening();
      this.flush();
      return;
    }
    const expected = this.#sent.at(this.#oldest)?.message.id;
    const exchange = id === expected ? this.#takeOldest() : undefined;
    if (exchange && error?.code === "too_large") this.#probe();
    if (exchange) exchange.answered(error, result);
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
