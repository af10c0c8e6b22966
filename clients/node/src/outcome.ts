import type { Op } from "./batch-builder.js";

/** What a method returns: a promise from a server, an op from a batch, or in process the result. */
export interface Outcome<Result> {
  remote: Promise<Result>;
  batch: Op<Result>;
  local: Result;
}
