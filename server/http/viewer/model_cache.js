// The models of meshes, height fields, hulls and tiles. Each is fetched once, by its shape's stamp.
/** @import { Query } from "./api.js" */
/** @import { Model, Shape } from "./geometry.js" */
import { ask, sleep } from "./api.js";
import { modelOf } from "./geometry.js";
import { awaitServer } from "./status.js";
import { VoxelCells } from "./voxel_cells.js";
import { voxelModel } from "./voxels.js";

const SHAPES_A_REQUEST = 256;
const MOST_CELLS = 2 ** 26;

/** What is kept of models that no frame has now: triangles, plus an allowance for each. */
const SPARE = { triangles: 3_000_000, each: 1000 };

/** @typedef {Map<number, Model | null | undefined>} Models By stamp; undefined if its body has gone. */

export class ModelCache {
  /**
   * By stamp, those used last at the end. Null stands for one that is too large to draw. A map that
   * was edited while it was read may be like no version of itself, and has a negative key.
   * @type {Map<number, Model | null>}
   */
  #models = new Map();
  #lastMixed = 0;
  /**
   * By the id of the body that they were read from.
   * @type {Map<number, VoxelCells>}
   */
  #cells = new Map();

  /** @param {number} stamp */
  has(stamp) {
    return this.#models.has(stamp);
  }

  /**
   * Fetches what it lacks. A shape that has changed since its frame is drawn as it has become.
   * @param {Map<number, number>} wanted A body for each stamp.
   * @param {Query} source
   * @returns {Promise<Models>}
   */
  async load(wanted, source) {
    const models = new Map([...wanted.keys()].map((stamp) => [stamp, this.#models.get(stamp)]));
    let missing = [...wanted].filter(([stamp]) => !this.#models.has(stamp));
    while (missing.length) {
      const ids = missing.slice(0, SHAPES_A_REQUEST).map(([, id]) => id);
      const { reply, cost } = await awaitServer(
        ask("shapes", { ...source, ids: JSON.stringify(ids) }),
      );
      for (const [i, found] of reply.entries()) {
        if (!found?.stamp) continue;
        models.set(missing[i][0], await this.#make(found.stamp, found.body.shape, ids[i], source));
      }
      // A reply that is full ends in nulls.
      missing = missing.slice(reply.map(Boolean).lastIndexOf(true) + 1 || reply.length);
      await sleep(3 * cost);
    }
    return models;
  }

  /**
   * Forgets the models that have gone unused for longest, and returns them.
   * @param {Models} shown
   * @param {Set<number>} ids Of the bodies that have them.
   */
  trim(shown, ids) {
    for (const id of this.#cells.keys()) if (!ids.has(id)) this.#cells.delete(id);
    const inUse = new Set(shown.values());
    const dropped = [];
    let spare = 0;
    for (const [stamp, model] of [...this.#models].reverse()) {
      if (model ? inUse.has(model) : shown.has(stamp)) {
        this.#models.delete(stamp);
        this.#models.set(stamp, model);
      } else if (stamp < 0 || (spare += SPARE.each + (model?.triangles ?? 0)) > SPARE.triangles) {
        this.#models.delete(stamp);
        if (model) dropped.push(model);
      }
    }
    return dropped;
  }

  /**
   * @param {number} stamp
   * @param {Shape} shape
   * @param {number} id
   * @param {Query} source
   */
  async #make(stamp, shape, id, source) {
    if (this.#models.has(stamp)) return this.#models.get(stamp);
    if (shape.type !== "tiles") return this.#keep(stamp, modelOf(shape));
    if (shape.size[0] * shape.size[1] * shape.size[2] > MOST_CELLS) return this.#keep(stamp, null);
    const old = this.#cells.get(id);
    const cells = old && `${old.size}` === `${shape.size}` ? old : new VoxelCells(shape.size);
    this.#cells.set(id, cells);
    const stamps = await cells.update(source, id);
    if (!stamps) return undefined;
    const isExact = stamps.size === 1 && stamps.has(stamp);
    return this.#keep(isExact ? stamp : --this.#lastMixed, voxelModel(shape, cells.values.slice()));
  }

  /**
   * @param {number} key
   * @param {Model | null} model
   */
  #keep(key, model) {
    this.#models.set(key, model);
    return model;
  }
}
