// The solids of a 3D frame: reading their column, drawing them, and finding them along a ray.
/** @import { Model } from "./geometry.js" */
/** @import { Models } from "./model_cache.js" */
import { floatsOf, wordsOf } from "./api.js";
import { FORM_MODELS, Form } from "./geometry.js";
import { Kind, kindOf } from "./palette.js";
import { TINTS, solidMaterial, uniforms } from "./shading.js";
import * as THREE from "./three/build/three.module.js";

/**
 * @typedef {object} Solid
 * @property {number} id
 * @property {number} style
 * @property {boolean} isOneWay
 * @property {number} form
 * @property {number} stamp
 * @property {number} stretch
 * @property {Float32Array} place Its three axes, and its origin.
 */

/** The attributes of an instance, with their lengths. */
const LAYOUT = { axisX: 3, axisY: 3, axisZ: 3, origin: 3, tint: 4, stretchAndId: 3, oneWay: 1 };
const STRIDE = 20;

const ONE_WAY_BIT = 256;

/**
 * @param {Uint8Array} column
 * @returns {Solid[]}
 */
export function readSolids(column) {
  const [floats, words] = [floatsOf(column), wordsOf(column)];
  return Array.from({ length: words.length / 16 }, (_, i) => {
    const at = 16 * i;
    const form = words[at + 1] >>> 16;
    return {
      id: words[at],
      style: words[at + 1] & 0xff,
      isOneWay: Boolean(words[at + 1] & ONE_WAY_BIT),
      form,
      stamp: form === Form.stamped ? words[at + 2] + 2 ** 32 * words[at + 3] : 0,
      stretch: form === Form.round ? floats[at + 2] : 0,
      place: floats.subarray(at + 4, at + 16),
    };
  });
}

/**
 * Its box, before it is placed.
 * @param {Solid} solid
 * @param {Model} model
 */
function localBox({ form, stretch }, { box }) {
  if (form !== Form.round) return box;
  const corner = new THREE.Vector3(1, 1 + stretch, 1);
  return new THREE.Box3(corner.clone().negate(), corner);
}

/** @param {Solid} solid */
function matrixOf({ place, form }) {
  const [x, y, z, origin] = [0, 3, 6, 9].map((at) => new THREE.Vector3().fromArray(place, at));
  const matrix = new THREE.Matrix4().makeBasis(x, y, z).setPosition(origin);
  if (form !== Form.plane) return matrix;
  const plane = new THREE.Plane().setFromNormalAndCoplanarPoint(y.normalize(), origin);
  const reach = uniforms.planeReach.value / x.length();
  return matrix
    .scale(new THREE.Vector3(reach, 1, reach))
    .setPosition(plane.projectPoint(uniforms.planeCentre.value, origin));
}

/**
 * @param {Solid} solid
 * @param {Model} model
 */
function boxOf(solid, model) {
  return localBox(solid, model).clone().applyMatrix4(matrixOf(solid));
}

/**
 * How far along the ray the first triangle is that lies no higher than `cut`, or Infinity.
 * @param {THREE.Ray} ray
 * @param {Solid} solid
 * @param {Model} model
 * @param {number} cut
 */
function cast(ray, solid, model, cut) {
  const matrix = matrixOf(solid);
  if (!ray.intersectsBox(boxOf(solid, model))) return Infinity;
  const { array } = model.positions;
  const corners = [new THREE.Vector3(), new THREE.Vector3(), new THREE.Vector3()];
  const point = new THREE.Vector3();
  const lengthening = solid.form === Form.round ? solid.stretch - 1 : 0;
  let nearest = Infinity;
  for (let at = 0; at < array.length; at += 9) {
    for (let i = 0; i < 3; i++) {
      const corner = corners[i].fromArray(array, at + 3 * i);
      corner.setY(corner.y + Math.sign(corner.y) * lengthening).applyMatrix4(matrix);
    }
    if (!ray.intersectTriangle(corners[0], corners[1], corners[2], false, point)) continue;
    if (point.dot(uniforms.up.value) <= cut)
      nearest = Math.min(nearest, point.distanceTo(ray.origin));
  }
  return nearest;
}

/** The solids that have one model, and are all sensors or all not. */
class Batch extends THREE.Group {
  #geometries;
  #buffer = new THREE.InstancedInterleavedBuffer(new Float32Array(), STRIDE);

  /**
   * @param {Model} model
   * @param {import("./shading.js").Traits} traits
   */
  constructor(model, traits) {
    super();
    const [faces, edges] = (this.#geometries = [
      new THREE.InstancedBufferGeometry(),
      new THREE.InstancedBufferGeometry(),
    ]);
    faces.setAttribute("position", model.positions);
    if (model.materials) faces.setAttribute("material", model.materials);
    edges.setAttribute("position", model.edges);
    const shaded = { ...traits, CLOSED: model.isClosed, MATERIALS: Boolean(model.materials) };
    if (model.triangles) this.add(new THREE.Mesh(faces, solidMaterial(shaded)));
    if (model.edges.count)
      this.add(new THREE.LineSegments(edges, solidMaterial({ ...traits, EDGES: true })));
    for (const child of this.children) child.frustumCulled = false;
  }

  /** @param {Solid[]} solids */
  fill(solids) {
    if (this.#buffer.count < solids.length) this.#grow(2 * solids.length);
    const numbers = /** @type {Float32Array} */ (this.#buffer.array);
    solids.forEach(({ id, style, stretch, place, isOneWay }, i) => {
      numbers.set(place, i * STRIDE);
      numbers.set([...TINTS[style], stretch, id & 0xffff, id >>> 16, +isOneWay], i * STRIDE + 12);
    });
    this.#buffer.needsUpdate = true;
    for (const geometry of this.#geometries) geometry.maxInstancedCount = solids.length;
    this.visible = solids.length > 0;
  }

  dispose() {
    for (const geometry of this.#geometries) geometry.dispose();
  }

  /** @param {number} capacity */
  #grow(capacity) {
    this.dispose();
    this.#buffer = new THREE.InstancedInterleavedBuffer(
      new Float32Array(capacity * STRIDE),
      STRIDE,
    );
    let offset = 0;
    for (const [name, length] of Object.entries(LAYOUT)) {
      const attribute = new THREE.InterleavedBufferAttribute(this.#buffer, length, offset);
      for (const geometry of this.#geometries) geometry.setAttribute(name, attribute);
      offset += length;
    }
  }
}

/** The cut slices the level. Any other body shows whole, unless all of it is above the cut. */
export class SolidGroup extends THREE.Group {
  /** @type {{ solid: Solid, model: Model }[]} */
  #shown = [];
  /** @type {Map<Model, Batch[]>} */
  #batches = new Map();
  #isLevel;

  /** @param {boolean} isLevel */
  constructor(isLevel) {
    super();
    this.#isLevel = isLevel;
  }

  /**
   * @param {Solid[]} solids
   * @param {Models} models
   * @param {number} cut
   */
  fill(solids, models, cut) {
    const hides = !this.#isLevel && cut < Infinity;
    this.#shown = solids.flatMap((solid) => {
      const model = FORM_MODELS[solid.form] ?? models.get(solid.stamp);
      if (!model || (hides && boxOf(solid, model).min.dot(uniforms.up.value) > cut)) return [];
      return [{ solid, model }];
    });
    const lists = new Map(
      [...this.#batches.values()].flat().map((batch) => [batch, /** @type {Solid[]} */ ([])]),
    );
    for (const { solid, model } of this.#shown) {
      const batch = this.#batchFor(solid, model);
      if (!lists.get(batch)?.push(solid)) lists.set(batch, [solid]);
    }
    for (const [batch, list] of lists) batch.fill(list);
  }

  /** @param {Model} model */
  forget(model) {
    this.#batches.get(model)?.forEach((batch) => {
      batch.dispose();
      this.remove(batch);
    });
    this.#batches.delete(model);
  }

  /**
   * The solids that the ray meets, and those that are smaller than its width where it passes them.
   * @param {THREE.Ray} ray
   * @param {number} spread The ray's radius, one unit along it.
   * @param {number} cut
   */
  *along(ray, spread, cut) {
    for (const { solid, model } of this.#shown) {
      const { id, style, form, place } = solid;
      const middle = new THREE.Vector3().fromArray(place, 9);
      let distance = cast(ray, solid, model, this.#isLevel ? cut : Infinity);
      const isThin = form === Form.segment || (!this.#isLevel && form !== Form.stamped);
      if (distance === Infinity && isThin) {
        const half = new THREE.Vector3()
          .fromArray(place, 3)
          .multiplyScalar(form === Form.segment ? 1 : solid.stretch);
        const gap = ray.distanceSqToSegment(middle.clone().sub(half), middle.clone().add(half));
        const away = middle.distanceTo(ray.origin);
        if (gap < (spread * away) ** 2) distance = away;
      }
      if (distance === Infinity) continue;
      if (form === Form.stamped) boxOf(solid, model).getCenter(middle);
      yield { id, style, distance, middle, isLevel: this.#isLevel };
    }
  }

  /**
   * @param {Solid} solid
   * @param {Model} model
   */
  #batchFor({ style, form }, model) {
    const isSensor = kindOf(style) === Kind.sensor;
    const pair = this.#batches.get(model) ?? [];
    this.#batches.set(model, pair);
    if (!pair[+isSensor]) {
      const traits = {
        LEVEL: this.#isLevel,
        ROUND: form === Form.round,
        PLANE: form === Form.plane,
      };
      this.add((pair[+isSensor] = new Batch(model, { ...traits, SENSOR: isSensor })));
    }
    return pair[+isSensor];
  }
}
