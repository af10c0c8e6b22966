// What carom-client and carom-wasm both export. Nothing that this file imports may need Node.
export type { BatchOperations, Op } from "./batch-builder.js";
export { CaromError } from "./errors.js";
export type { ClientErrorCode, ErrorCode, ServerErrorCode } from "./errors.js";
export * as shapes from "./generated/shapes.js";
export * from "./types.js";
