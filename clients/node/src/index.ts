export type { Batch, Op } from "./batch.js";
export { connect, type Client, type ConnectOptions } from "./client.js";
export { CaromError } from "./errors.js";
export type { ClientErrorCode, ErrorCode, ServerErrorCode } from "./errors.js";
export * as shapes from "./generated/shapes.js";
export * from "./types.js";
export type { World } from "./world.js";
