// Shapes as triangles. They share no corners, so that each can have a material of its own.
/** @import { Vec } from "./api.js" */
import { floatsOf, wordsOf } from "./api.js";
import { vectorOf } from "./orbit_camera.js";
import * as THREE from "./three/build/three.module.js";
import { ConvexHull } from "./three/examples/jsm/math/ConvexHull.js";

/**
 * A shape as `get` gives it. Each type has only some of these.
 * @typedef {object} Shape
 * @property {string} type
 * @property {Vec} half
 * @property {number} radius
 * @property {Vec} a
 * @property {Vec} b
 * @property {Vec} c
 * @property {Vec[]} points
 * @property {Uint8Array} vertices
 * @property {Uint8Array} indices
 * @property {Uint8Array} heights
 * @property {Uint8Array} [holes]
 * @property {Uint8Array} [materials]
 * @property {number[]} size
 * @property {Vec} cell
 * @property {{ shape?: Shape, one_way?: Vec }[]} [palette]
 */

/** A larger height field is drawn from every second sample, or fewer. */
const MOST_CELLS_DRAWN = 2 ** 20;

/** Of a mesh with more triangles, finding the creases would take seconds. */
const MOST_OUTLINED = 20_000;

/** Triangles that are ready to be drawn, and picked. */
export class Model {
  /**
   * @param {Float32Array} positions Nine numbers a triangle.
   * @param {object} options
   * @param {Float32Array} [options.materials] One a corner.
   * @param {boolean} [options.isClosed] It has an interior, which a cut lays open.
   * @param {number[]} [options.edges] Six numbers each; its creases if left out.
   */
  constructor(positions, { materials, isClosed = false, edges }) {
    this.triangles = positions.length / 9;
    this.isClosed = isClosed;
    this.positions = new THREE.BufferAttribute(positions, 3);
    this.materials = materials && new THREE.BufferAttribute(materials, 1);
    this.box = new THREE.Box3().setFromArray(positions.length ? positions : (edges ?? [0, 0, 0]));
    const geometry = new THREE.BufferGeometry().setAttribute("position", this.positions);
    this.edges =
      edges || this.triangles > MOST_OUTLINED
        ? new THREE.Float32BufferAttribute(edges ?? [], 3)
        : new THREE.EdgesGeometry(geometry, 25).getAttribute("position");
  }
}

/** Gathers triangles, of which there may be millions. */
export class Builder {
  #positions = new Float32Array(900);
  #materials = new Float32Array(300);
  #corners = 0;

  get triangles() {
    return this.#corners / 3;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} z
   * @param {number} material -1 for none. Half is added to that of a one-way tile.
   */
  corner(x, y, z, material) {
    if (this.#corners === this.#materials.length) {
      const [positions, materials] = [this.#positions, this.#materials];
      (this.#positions = new Float32Array(2 * positions.length)).set(positions);
      (this.#materials = new Float32Array(2 * materials.length)).set(materials);
    }
    const at = 3 * this.#corners;
    this.#positions[at] = x;
    this.#positions[at + 1] = y;
    this.#positions[at + 2] = z;
    this.#materials[this.#corners++] = material;
  }

  /** @param {{ isClosed?: boolean, edges?: number[] }} options */
  finish(options) {
    const materials = this.#materials.slice(0, this.#corners);
    return new Model(this.#positions.slice(0, 3 * this.#corners), { materials, ...options });
  }
}

/** @param {THREE.BufferGeometry} geometry */
function cornersOf(geometry) {
  return Float32Array.from(geometry.toNonIndexed().getAttribute("position").array);
}

/**
 * Around y, with the centres of its ends at -half and half.
 * @param {number} radius
 * @param {number} half
 */
function capsule(radius, half) {
  const profile = Array.from({ length: 14 }, (_, i) => {
    const angle = ((i < 7 ? i - 6 : i - 7) * Math.PI) / 12;
    return new THREE.Vector2(
      radius * Math.cos(angle),
      radius * Math.sin(angle) + (i < 7 ? -half : half),
    );
  });
  return new THREE.LatheBufferGeometry(profile, 20);
}

/**
 * A hull may be flat, a line or a point, so a tiny tetrahedron at its middle gives it a volume.
 * @param {Vec[]} points
 */
function hullCorners(points) {
  const corners = points.map(vectorOf);
  const middle = corners.reduce((sum, corner) => sum.add(corner), new THREE.Vector3());
  middle.divideScalar(corners.length);
  const size = new THREE.Box3().setFromPoints(corners).getSize(new THREE.Vector3()).length();
  const tiny = Math.max(size / 2000, middle.length() / 1e6, 1e-6);
  for (const way of [
    [1, 1, 1],
    [1, -1, -1],
    [-1, 1, -1],
    [-1, -1, 1],
  ]) {
    corners.push(middle.clone().addScaledVector(vectorOf(way), tiny));
  }
  const { faces } = new ConvexHull().setFromPoints(corners);
  return Float32Array.from(
    faces.flatMap(({ edge }) =>
      [edge, edge.next, edge.next.next].flatMap((side) => side.head().point.toArray()),
    ),
  );
}

/**
 * The triangles of a shape that a palette may hold.
 * @param {Shape} shape
 */
export function convexCorners(shape) {
  const { type, radius } = shape;
  if (type === "hull") return hullCorners(shape.points);
  if (type === "triangle") return Float32Array.from([shape.a, shape.b, shape.c].flat());
  if (type === "segment") return hullCorners([shape.a, shape.b]);
  if (type === "box")
    return cornersOf(new THREE.BoxBufferGeometry(...shape.half.map((half) => 2 * half)));
  if (!shape.a) return cornersOf(capsule(radius, 0));
  const [a, b] = [vectorOf(shape.a), vectorOf(shape.b)];
  const length = a.distanceTo(b);
  const upright =
    type === "capsule"
      ? capsule(radius, length / 2)
      : new THREE.CylinderBufferGeometry(radius, radius, length, 16);
  const y = new THREE.Vector3(0, 1, 0);
  const turn = new THREE.Quaternion().setFromUnitVectors(
    y,
    length ? b.clone().sub(a).normalize() : y,
  );
  const place = new THREE.Matrix4().compose(a.lerp(b, 0.5), turn, new THREE.Vector3(1, 1, 1));
  return cornersOf(upright.applyMatrix(place));
}

/** @param {Shape} mesh */
function meshModel(mesh) {
  const [vertices, indices] = [floatsOf(mesh.vertices), wordsOf(mesh.indices)];
  const materials = mesh.materials && wordsOf(mesh.materials);
  const builder = new Builder();
  indices.forEach((index, i) => {
    const material = materials?.[Math.floor(i / 3)] ?? -1;
    builder.corner(vertices[3 * index], vertices[3 * index + 1], vertices[3 * index + 2], material);
  });
  return builder.finish({});
}

/** @param {Shape} field */
function heightfieldModel(field) {
  const [[nx, nz], [dx, dz], heights] = [field.size, field.cell, floatsOf(field.heights)];
  const materials = field.materials && wordsOf(field.materials);
  const holes = new Set(field.holes && wordsOf(field.holes));
  const step = Math.ceil(Math.sqrt(((nx - 1) * (nz - 1)) / MOST_CELLS_DRAWN));
  const builder = new Builder();
  /** @type {(x: number, z: number, material: number) => void} */
  const sample = (x, z, material) => builder.corner(x * dx, heights[x + nx * z], z * dz, material);
  for (let z = 0; z < nz - 1; z += step) {
    for (let x = 0; x < nx - 1; x += step) {
      const cell = x + (nx - 1) * z;
      if (holes.has(cell)) continue;
      const [farX, farZ] = [Math.min(x + step, nx - 1), Math.min(z + step, nz - 1)];
      const material = materials?.[cell] ?? -1;
      sample(x, z, material);
      sample(farX, farZ, material);
      sample(farX, z, material);
      sample(x, z, material);
      sample(x, farZ, material);
      sample(farX, farZ, material);
    }
  }
  return builder.finish({ edges: [] });
}

/** @param {Shape} shape A mesh, a height field or a hull. */
export function modelOf(shape) {
  if (shape.type === "mesh") return meshModel(shape);
  if (shape.type === "heightfield") return heightfieldModel(shape);
  return new Model(hullCorners(shape.points), { isClosed: true });
}

/** In the order that server/http/frame.h numbers them. */
export const Form = {
  box: 0,
  round: 1,
  cylinder: 2,
  segment: 3,
  triangle: 4,
  plane: 5,
  stamped: 6,
};

/** The model of each form but the last. The round one has a stretch of 1. */
export const FORM_MODELS = [
  new Model(cornersOf(new THREE.BoxBufferGeometry(2, 2, 2)), { isClosed: true }),
  new Model(cornersOf(capsule(1, 1)), { isClosed: true, edges: [] }),
  new Model(cornersOf(new THREE.CylinderBufferGeometry(1, 1, 2, 40)), { isClosed: true }),
  new Model(new Float32Array(), { edges: [0, -1, 0, 0, 1, 0] }),
  new Model(Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0), {}),
  new Model(cornersOf(new THREE.PlaneBufferGeometry(2, 2, 8, 8).rotateX(-Math.PI / 2)), {
    edges: [],
  }),
];
