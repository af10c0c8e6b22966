export type { Batch } from "./batch.js";
export { connect, type Client, type ConnectOptions } from "./client.js";
export * from "./common.js";
export type { World } from "./world.js";
