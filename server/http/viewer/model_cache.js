// The models of meshes, height fields, hulls and tiles. Each is fetched once, by its shape's stamp.
/** @import { Query } from "./api.js" */
/** @import { Model, Shape } from "./geometry.js" */
import { ask, sleep, wordsOf } from "./api.js";
import { modelOf } from "./geometry.js";
import { awaitServer } from "./status.js";
import { voxelModel } from "./voxels.js";

const SHAPES_A_REQUEST = 256;
const CELLS_A_REQUEST = 2 ** 20;
const MOST_CELLS = 2 ** 26;

/** What is kept of models that no frame has now: triangles, plus an allowance for each. */
const SPARE = { triangles: 3_000_000, each: 1000 };

/**
 * The match goes on between slabs, so that a large map does not hold it up.
 * @param {Query} source
 * @param {number} id
 * @param {Shape} tiles
 */
async function fetchVoxels(source, id, tiles) {
  const [nx, ny, nz] = tiles.size;
  if (nx * ny * nz > MOST_CELLS) return null;
  const cells = new Uint16Array(nx * ny * nz);
  const depth = Math.ceil(CELLS_A_REQUEST / (nx * ny));
  for (let z = 0; z < nz; z += depth) {
    const args = { id, min: [0, 0, z], size: [nx, ny, Math.min(depth, nz - z)] };
    const calls = JSON.stringify([["cells", "get_tiles", args]]);
    const { reply, cost } = await awaitServer(ask("calls", { ...source, calls }));
    if (!reply.cells?.result) return undefined;
    cells.set(wordsOf(reply.cells.result), z * nx * ny);
    await sleep(3 * cost);
  }
  return voxelModel(tiles, cells);
}

export class ModelCache {
  /**
   * By stamp, those used last at the end. Null stands for one that is too large to draw.
   * @type {Map<number, Model | null>}
   */
  #models = new Map();
  /**
   * For a stamp that was out of date by the time that it was fetched: the one that came instead.
   * @type {Map<number, number>}
   */
  #successors = new Map();

  /** @param {number} stamp */
  get(stamp) {
    return this.#models.get(this.#models.has(stamp) ? stamp : (this.#successors.get(stamp) ?? 0));
  }

  /**
   * Fetches what it lacks, but for shapes whose bodies have gone meanwhile.
   * @param {Map<number, number>} wanted A body for each stamp.
   * @param {Query} source
   */
  async load(wanted, source) {
    this.#successors.clear();
    let missing = [...wanted].filter(([stamp]) => !this.#models.has(stamp));
    while (missing.length) {
      const ids = missing.slice(0, SHAPES_A_REQUEST).map(([, id]) => id);
      const { reply, cost } = await awaitServer(
        ask("shapes", { ...source, ids: JSON.stringify(ids) }),
      );
      for (const [i, found] of reply.entries()) {
        if (!found?.stamp) continue;
        const { shape } = found.body;
        this.#successors.set(missing[i][0], found.stamp);
        if (this.#models.has(found.stamp)) continue;
        const model =
          shape.type === "tiles" ? await fetchVoxels(source, ids[i], shape) : modelOf(shape);
        if (model !== undefined) this.#models.set(found.stamp, model);
      }
      // A reply that is full ends in nulls.
      missing = missing.slice(reply.map(Boolean).lastIndexOf(true) + 1 || reply.length);
      await sleep(3 * cost);
    }
  }

  /**
   * Forgets the models that have gone unused for longest, and returns them.
   * @param {Map<number, number>} wanted
   */
  trim(wanted) {
    const inUse = new Set([...wanted.keys(), ...this.#successors.values()]);
    const dropped = [];
    let spare = 0;
    for (const [stamp, model] of [...this.#models].reverse()) {
      if (inUse.has(stamp)) {
        this.#models.delete(stamp);
        this.#models.set(stamp, model);
      } else if ((spare += SPARE.each + (model?.triangles ?? 0)) > SPARE.triangles) {
        this.#models.delete(stamp);
        if (model) dropped.push(model);
      }
    }
    return dropped;
  }
}
