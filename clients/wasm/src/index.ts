export * from "../../node/src/common.js";
export type { Batch } from "./batch.js";
export { load, type Engine } from "./engine.js";
export type { World } from "./world.js";
