export type * from "./generated/types.js";
export * from "./values.js";
