// Dumps and restores of any size, a piece at a time. The server keeps an unfinished one with its
// connection, so one that is cut off starts again from its first piece.
import { CaromError } from "./errors.js";
import type { Router } from "./router.js";
import type { World } from "./world.js";

const LARGEST_CHUNK = 4 << 20;
const SMALLEST_CHUNK = 256;
const MOST_RESTARTS = 3;

type Chunked = Pick<World, "dumpChunk" | "restoreChunk">;

async function dumpOnce(world: Chunked, history?: boolean): Promise<Uint8Array> {
  const { size, chunk: first } = await world.dumpChunk({ history });
  if (first.length === size) return first;
  const dump = new Uint8Array(size);
  for (let offset = 0, chunk = first; ;) {
    if (chunk.length === 0 || offset + chunk.length > size) {
      throw new CaromError("bad_reply", "the pieces of the dump do not add up");
    }
    dump.set(chunk, offset);
    offset += chunk.length;
    if (offset === size) return dump;
    ({ chunk } = await world.dumpChunk({ offset }));
  }
}

/** The server's way of saying that this connection holds no such transfer. */
function wasCutOff(error: unknown, detoured: boolean): boolean {
  return detoured && error instanceof CaromError && error.code === "bad_args";
}

export async function dumpInChunks(
  router: Router,
  world: Chunked,
  history?: boolean,
): Promise<Uint8Array> {
  for (let restarts = 0; ; restarts++) {
    const { detours } = router;
    try {
      return await dumpOnce(world, history);
    } catch (error) {
      if (restarts === MOST_RESTARTS || !wasCutOff(error, router.detours > detours)) throw error;
    }
  }
}

async function restoreOnce(world: Chunked, dump: Uint8Array, step: number, durable?: boolean) {
  let offset = 0;
  do {
    const chunk = dump.subarray(offset, offset + step);
    await world.restoreChunk({ chunk, offset, size: dump.length, durable });
    offset += step;
  } while (offset < dump.length);
}

export async function restoreInChunks(
  router: Router,
  world: Chunked,
  dump: Uint8Array,
  durable?: boolean,
): Promise<void> {
  let step = Math.min(dump.length, LARGEST_CHUNK);
  for (let restarts = 0; ;) {
    const { detours } = router;
    try {
      await restoreOnce(world, dump, step, durable);
      return;
    } catch (error) {
      // The server's limit on a message is not known until a piece is past it.
      const tooLarge = error instanceof CaromError && error.code === "too_large";
      if (tooLarge && step > SMALLEST_CHUNK) step >>= 2;
      else if (restarts++ === MOST_RESTARTS || !wasCutOff(error, router.detours > detours)) {
        throw error;
      }
    }
  }
}
