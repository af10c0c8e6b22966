// The page's copy of a 3D tile map's cells, which is brought up to date block by block.
/** @import { Block, Query } from "./api.js" */
import { ask, sleep, wordsOf } from "./api.js";
import { awaitServer } from "./status.js";

/** As in server/http/voxel_blocks.c. */
const BLOCK_SIDE = 16;
const BLOCKS_A_REQUEST = 256;

export class VoxelCells {
  #hashes;

  /** @param {number[]} size */
  constructor(size) {
    this.size = size;
    this.values = new Uint16Array(size[0] * size[1] * size[2]);
    this.#hashes = new Float64Array(
      size.reduce((count, length) => count * Math.ceil(length / BLOCK_SIDE), 1),
    );
  }

  /**
   * The match goes on between requests, so that a large map does not hold it up. Returns the stamps
   * that the map had meanwhile, or nothing if the body no longer has a map of this size.
   * @param {Query} source
   * @param {number} id
   */
  async update(source, id) {
    /** @type {Set<number>} */
    const stamps = new Set();
    for (let first = 0; first < this.#hashes.length; first += BLOCKS_A_REQUEST) {
      const known = `[${this.#hashes.subarray(first, first + BLOCKS_A_REQUEST)}]`;
      const { reply, cost } = await awaitServer(ask("blocks", { ...source, id, first, known }));
      if (!reply || `${reply.size}` !== `${this.size}`) return undefined;
      stamps.add(reply.stamp);
      reply.blocks.forEach((block, i) => block && this.#put(first + i, block));
      await sleep(3 * cost);
    }
    return stamps;
  }

  /**
   * @param {number} number
   * @param {Block} block
   */
  #put(number, { hash, min, size: [width, height, depth], values }) {
    const words = wordsOf(values);
    for (let row = 0; row < height * depth; row++) {
      const [y, z] = [min[1] + (row % height), min[2] + Math.floor(row / height)];
      const start = min[0] + this.size[0] * (y + this.size[1] * z);
      this.values.set(words.subarray(row * width, (row + 1) * width), start);
    }
    this.#hashes[number] = hash;
  }
}
