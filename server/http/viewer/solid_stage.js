// A 3D world, drawn by three.js on a canvas under the one that has the marks.
/** @import { Call, Columns, Frame, Point, Query, Vec } from "./api.js" */
/** @import { Models } from "./model_cache.js" */
/** @import { Solid } from "./solids.js" */
/** @import { Stage } from "./stage.js" */
import { floatsOf, wordsOf } from "./api.js";
import { Cut } from "./cut.js";
import { find } from "./dom.js";
import { FORM_MODELS, Form } from "./geometry.js";
import { ModelCache } from "./model_cache.js";
import { OrbitCamera, vectorOf } from "./orbit_camera.js";
import { Kind, colours, kindOf } from "./palette.js";
import { TINTS, speckMaterial, uniforms } from "./shading.js";
import { SolidGroup, readSolids } from "./solids.js";
import { EDGE, GRAB, rounded } from "./stage.js";
import * as THREE from "./three/build/three.module.js";

const SPECK_WORDS = 6;

/** @type {{ hash?: number, level: Solid[], bodies: Solid[], specks: Uint8Array, models: Models }} */
const NOTHING = { level: [], bodies: [], specks: new Uint8Array(), models: new Map() };

/**
 * @param {THREE.Points | THREE.LineSegments} object
 * @param {Record<string, [number[] | Float32Array, number]>} attributes Each with its item's length.
 */
function reshape(object, attributes) {
  const geometry = new THREE.BufferGeometry();
  for (const [name, [numbers, length]] of Object.entries(attributes)) {
    geometry.setAttribute(name, new THREE.Float32BufferAttribute(numbers, length));
  }
  object.geometry.dispose();
  object.geometry = geometry;
  object.frustumCulled = false;
  object.visible = geometry.getAttribute("position").count > 0;
}

/**
 * Specks, and a mark for each contact.
 * @param {Columns} columns
 */
function dotsOf({ specks, contacts }) {
  const [floats, words, marks] = [floatsOf(specks), wordsOf(specks), floatsOf(contacts)];
  const count = floats.length / SPECK_WORDS;
  const positions = new Float32Array(3 * (count + marks.length / 4));
  const tints = new Float32Array(4 * (count + marks.length / 4));
  for (let i = 0, at = 0; i < count; i++, at += SPECK_WORDS) {
    for (let k = 0; k < 3; k++) {
      positions[3 * i + k] = floats[at + 2 + k];
      tints[4 * i + k] = TINTS[words[at + 1]][k];
    }
    tints[4 * i + 3] = Math.max(floats[at + 5], 1e-9);
  }
  const colour = new THREE.Color(colours.contact).toArray();
  for (let i = count, at = 0; at < marks.length; i++, at += 4) {
    positions.set(marks.subarray(at, at + 3), 3 * i);
    tints.set(colour, 4 * i);
  }
  return { positions, tints };
}

/** @param {Uint8Array} column */
function cellEdgesOf(column) {
  const [cells, cube] = [floatsOf(column), FORM_MODELS[Form.box].edges.array];
  const tints = [colours.quadtree, colours.grid].map((name) => new THREE.Color(name).toArray());
  const positions = new Float32Array((cells.length / 8) * cube.length);
  const colour = positions.map((_, i) => {
    const [at, k] = [8 * Math.floor(i / cube.length), i % cube.length];
    positions[i] = cells[at + (k % 3) + (cube[k] > 0 ? 3 : 0)];
    return tints[cells[at + 6]][k % 3];
  });
  return { positions, colour };
}

function makeRenderer() {
  try {
    return new THREE.WebGLRenderer({ canvas: find("solid", HTMLCanvasElement), antialias: true });
  } catch {
    throw new Error("A 3D world needs WebGL, which this browser has not got or has turned off.");
  }
}

/** @implements {Stage} */
export class SolidStage {
  camera = new OrbitCamera();
  ups = { y: "y up", z: "z up" };
  tools = { turn: "Drag orbits", ray: "Drag casts a ray" };
  hints = "Click to pick · Ctrl-drag to cast a ray · Shift-drag to pan · Scroll to zoom";
  /** @type {string[]} */
  omitted = [];
  isInexact = false;
  #renderer = makeRenderer();
  #cut = new Cut(this.camera);
  #cache = new ModelCache();
  #level = new SolidGroup(true);
  #bodies = new SolidGroup(false);
  #dots = new THREE.Points(new THREE.BufferGeometry(), speckMaterial);
  #cells = new THREE.LineSegments(
    new THREE.BufferGeometry(),
    new THREE.LineBasicMaterial({
      vertexColors: THREE.VertexColors,
      transparent: true,
      opacity: 0.35,
    }),
  );
  #scene = new THREE.Scene().add(this.#level, this.#bodies, this.#dots, this.#cells);
  #shown = NOTHING;
  /** What the bodies, and then the picture, were last made for. */
  #made = { bodies: "", picture: "" };

  constructor() {
    this.#renderer.setClearColor(colours.stage);
    this.#renderer.domElement.addEventListener(
      "webglcontextrestored",
      () => (this.#made.picture = ""),
    );
  }

  /** @param {string} name */
  setUp(name) {
    this.camera.reset(name === "z" ? 2 : 1);
    this.#cut.clear();
  }

  query() {
    const { lens, pixel, distance } = this.camera;
    const { x, y, z } = lens.position;
    return { x, y, z, pixel, reach: 4 * distance, level: this.#shown.hash };
  }

  /**
   * @param {Frame} frame
   * @param {Query} query
   * @param {Query} source
   */
  async prepare({ columns, level: hash }, query, source) {
    const isKnown = hash === query.level;
    const level = isKnown ? this.#shown.level : readSolids(columns.level);
    const bodies = readSolids(columns.shapes);
    const stamped = [...level, ...bodies].filter(({ stamp }) => stamp);
    const wanted = new Map(stamped.map(({ stamp, id }) => [stamp, id]));
    const models = await this.#cache.load(wanted, source);
    this.omitted = [...models.values()].includes(null) ? ["voxels"] : [];
    this.isInexact = [...wanted.keys()].some((stamp) => !this.#cache.has(stamp));
    return () => {
      const isNew = (/** @type {Solid} */ { stamp }) =>
        models.get(stamp) !== this.#shown.models.get(stamp);
      if (!isKnown || level.some(isNew)) this.#level.fill(level, models, Infinity);
      this.#shown = { hash, level, bodies, specks: columns.specks, models };
      this.#made = { bodies: "", picture: "" };
      const [dots, cells] = [dotsOf(columns), cellEdgesOf(columns.cells)];
      reshape(this.#dots, { position: [dots.positions, 3], tintAndRadius: [dots.tints, 4] });
      reshape(this.#cells, { position: [cells.positions, 3], color: [cells.colour, 3] });
      for (const model of this.#cache.trim(models, new Set(stamped.map(({ id }) => id)))) {
        for (const group of [this.#level, this.#bodies]) group.forget(model);
      }
    };
  }

  clear() {
    this.#shown = NOTHING;
    for (const group of [this.#level, this.#bodies]) group.fill([], NOTHING.models, Infinity);
    this.#dots.visible = this.#cells.visible = false;
    this.#made = { bodies: "", picture: "" };
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number | undefined} picked
   */
  draw(pen, picked) {
    const { lens, width, height, pixel, distance, target, box } = this.camera;
    const cut = this.#cut.height;
    pen.clearRect(0, 0, width, height);
    const picture = `${[lens.matrixWorld.elements, lens.projectionMatrix.elements, width, height, devicePixelRatio, cut, picked]}`;
    if (picture === this.#made.picture) return;
    uniforms.up.value.copy(lens.up);
    uniforms.cut.value = Math.min(cut, 4 * EDGE);
    uniforms.picked.value.fromArray(
      picked === undefined ? [-1, -1] : [picked & 0xffff, picked >>> 16],
    );
    uniforms.planeCentre.value.copy(target);
    uniforms.planeReach.value = Math.max(box[0].distanceTo(box[1]), distance);
    uniforms.spacing.value = 10 ** Math.ceil(Math.log10(10 * pixel * distance));
    uniforms.pixel.value = pixel / devicePixelRatio;
    const bodies = `${[cut, this.camera.upAxis]}`;
    if (bodies !== this.#made.bodies)
      this.#bodies.fill(this.#shown.bodies, this.#shown.models, cut);
    this.#made = { bodies, picture };
    const size = this.#renderer.getSize(new THREE.Vector2());
    if (
      size.x !== width ||
      size.y !== height ||
      this.#renderer.getPixelRatio() !== devicePixelRatio
    ) {
      this.#renderer.setDrawingBufferSize(width, height, devicePixelRatio);
    }
    this.#renderer.render(this.#scene, lens);
  }

  /**
   * @param {Point} place
   * @param {number | undefined} picked
   */
  pick(place, picked) {
    const hits = this.#hitsAt(place);
    const solid = hits.find(({ style }) => kindOf(style) !== Kind.sensor);
    const sensor = hits.find(({ style }) => kindOf(style) === Kind.sensor);
    return (solid?.isLevel && solid.id === picked ? (sensor ?? solid) : (solid ?? sensor))?.id;
  }

  /**
   * A ray starts in the middle of a body, or just off the level, and ends a little past what it is
   * dragged to. Over nothing, it keeps its distance from the eye.
   * @param {Point} place
   * @param {Vec} [from]
   */
  aim(place, from) {
    const ray = this.camera.rayThrough(place);
    const hit = this.#hitsAt(place).find(({ style }) => kindOf(style) !== Kind.sensor);
    const distance =
      hit?.distance ?? (from ? vectorOf(from).distanceTo(ray.origin) : this.camera.distance);
    const pixel = distance * this.camera.pixel;
    const point = ray.at(from ? distance : distance - GRAB * pixel, new THREE.Vector3());
    if (hit && !hit.isLevel && !from) point.copy(hit.middle);
    if (hit && from) point.lerp(vectorOf(from), -0.1);
    return rounded(point.toArray(), pixel);
  }

  /**
   * @param {Point} place
   * @param {number} mask
   * @returns {Call}
   */
  probe(place, mask) {
    const { origin, direction } = this.camera.rayThrough(place);
    const [above, rise] = [
      origin.dot(uniforms.up.value) - this.#cut.height,
      direction.dot(uniforms.up.value),
    ];
    const crossing = -above / rise;
    const span =
      above > 0
        ? { min_t: rise < 0 ? crossing : EDGE }
        : rise > 0 && crossing < EDGE
          ? { max_t: crossing }
          : {};
    return [
      "hover",
      "raycast",
      { origin: origin.toArray(), dir: direction.toArray(), ...span, inside: false, mask },
    ];
  }

  /**
   * What the frame on the stage has under a place, nearest first.
   * @param {Point} place
   */
  #hitsAt(place) {
    const ray = this.camera.rayThrough(place);
    const [spread, cut] = [GRAB * this.camera.pixel, this.#cut.height];
    const hits = [...this.#level.along(ray, spread, cut), ...this.#bodies.along(ray, spread, cut)];
    const [floats, words] = [floatsOf(this.#shown.specks), wordsOf(this.#shown.specks)];
    const centre = new THREE.Vector3();
    for (let at = 0; at < floats.length; at += SPECK_WORDS) {
      const away = centre.fromArray(floats, at + 2).distanceTo(ray.origin);
      const [gap, radius] = [ray.distanceToPoint(centre), floats[at + 5]];
      if (gap > radius + spread * away || centre.dot(uniforms.up.value) - radius > cut) continue;
      // A near miss loses to a hit that is a little further off.
      const distance = away - radius + (gap > radius ? 2 * gap : 0);
      hits.push({
        id: words[at],
        style: words[at + 1],
        distance,
        middle: centre.clone(),
        isLevel: false,
      });
    }
    return hits.sort((a, b) => a.distance - b.distance);
  }
}
