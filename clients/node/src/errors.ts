import type { ServerErrorCode } from "./generated/errors.js";

export type { ServerErrorCode };

export type ClientErrorCode =
  /** No connection could be made. */
  | "unreachable"
  /** The connection was lost before the answer came. */
  | "disconnected"
  | "timeout"
  /** The peer does not speak the protocol. */
  | "bad_reply"
  /** The call came after `close`. */
  | "closed"
  /** The op has no result, because `stopOnError` ended its batch earlier. */
  | "not_run";

export type ErrorCode = ServerErrorCode | ClientErrorCode;

const BRAND = Symbol.for("carom.CaromError");

/** Why a call failed. Unless `outcomeUnknown` is set, it changed nothing. */
export class CaromError extends Error {
  override readonly name = "CaromError";
  readonly code: ErrorCode;
  /** A write that may or may not have happened. The client did not repeat it. */
  readonly outcomeUnknown: boolean;
  /** For `moved`: the node that owns the world. */
  readonly address: string | undefined;

  constructor(
    code: ErrorCode,
    message: string,
    details: { outcomeUnknown?: boolean; address?: string; cause?: unknown } = {},
  ) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.outcomeUnknown = details.outcomeUnknown ?? code === "storage";
    this.address = details.address;
  }

  /** @internal */
  get [BRAND](): true {
    return true;
  }

  /** @internal carom-client and carom-wasm each hold this class, and either's takes both's errors. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== CaromError) return super[Symbol.hasInstance](value);
    return value instanceof Error && BRAND in value;
  }
}

export function errorFromWire(error: unknown): CaromError {
  const { code, message, address } = (error ?? {}) as Record<string, unknown>;
  if (typeof code !== "string" || typeof message !== "string") {
    return new CaromError("bad_reply", "an error came without a code and a message");
  }
  return new CaromError(code as ErrorCode, message, typeof address === "string" ? { address } : {});
}

export function inDoubt(error: CaromError): CaromError {
  const message = `${error.message}; the write may or may not have happened`;
  return new CaromError(error.code, message, { outcomeUnknown: true, cause: error.cause });
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message || thrown.name : String(thrown);
}

/** For arguments that could not be encoded. */
export function unsendable(method: string, cause: unknown): TypeError {
  return new TypeError(`${method}: ${messageOf(cause)}`, { cause });
}
