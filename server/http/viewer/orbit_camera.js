/** @import { Point, Vec } from "./api.js" */
/** @import { Camera } from "./stage.js" */
import { EDGE, clamp } from "./stage.js";
import { PerspectiveCamera, Ray, Vector3 } from "./three/build/three.module.js";

const FIELD_DEGREES = 40;
const SLOPE = Math.tan((FIELD_DEGREES * Math.PI) / 360);
const RADIANS_A_PIXEL = 0.006;
const START = { heading: 0.6, pitch: 0.65 };

/** @param {Vec} point */
export const vectorOf = (point) => new Vector3().fromArray(point);

/**
 * Circles a target in a 3D world.
 * @implements {Camera}
 */
export class OrbitCamera {
  width = 1;
  height = 1;
  target = new Vector3();
  distance = 10;
  /** The number of the axis that is up. */
  upAxis = 1;
  /** What was last fitted. */
  box = [new Vector3(-5, -5, -5), new Vector3(5, 5, 5)];
  #heading = START.heading;
  #pitch = START.pitch;
  /** How far across the picture the target is shown. */
  #across = 0.5;
  #lens = new PerspectiveCamera(FIELD_DEGREES);

  /** The three.js camera, brought up to date. */
  get lens() {
    const lens = this.#lens;
    const level = Math.cos(this.#pitch);
    const [side, up, back] = [
      level * Math.sin(this.#heading),
      Math.sin(this.#pitch),
      level * Math.cos(this.#heading),
    ];
    const way = vectorOf(this.upAxis === 1 ? [side, up, back] : [side, -back, up]);
    lens.up.set(0, 0, 0).setComponent(this.upAxis, 1);
    lens.position.copy(this.target).addScaledVector(way, this.distance);
    lens.lookAt(this.target);
    lens.near = this.distance / 50;
    lens.far = this.distance * 5000;
    const { width, height } = this;
    lens.aspect = width / height;
    lens.setViewOffset(width, height, width / 2 - this.#middle, 0, width, height);
    lens.updateMatrixWorld();
    return lens;
  }

  get #middle() {
    return this.#across * this.width;
  }

  /** World units to a pixel, one unit from the eye. */
  get pixel() {
    return (2 * SLOPE) / this.height;
  }

  /** @param {Vec} point */
  pixelAt(point) {
    return this.pixel * this.lens.position.distanceTo(vectorOf(point));
  }

  /**
   * @param {Vec} point
   * @returns {Point | null}
   */
  project(point) {
    const { x, y, z } = vectorOf(point).applyMatrix4(this.lens.matrixWorldInverse);
    if (!(z < 0)) return null;
    return [this.#middle - x / z / this.pixel, this.height / 2 + y / z / this.pixel];
  }

  /**
   * @param {Vec} from
   * @param {Vec} to
   * @returns {[Point, Point] | null}
   */
  projectLine(from, to) {
    const { matrixWorldInverse, near } = this.lens;
    const [a, b] = [from, to].map(
      (point) => -vectorOf(point).applyMatrix4(matrixWorldInverse).z - near,
    );
    if (a <= 0 && b <= 0) return null;
    const crossing = vectorOf(from)
      .lerp(vectorOf(to), a / (a - b))
      .toArray();
    const [start, end] = [
      this.project(a > 0 ? from : crossing),
      this.project(b > 0 ? to : crossing),
    ];
    return start && end && [start, end];
  }

  /** @param {Point} place */
  rayThrough([x, y]) {
    const { position, matrixWorld } = this.lens;
    const way = new Vector3(
      (x - this.#middle) * this.pixel,
      (this.height / 2 - y) * this.pixel,
      -1,
    );
    return new Ray(position.clone(), way.transformDirection(matrixWorld));
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) {
    const shift = new Vector3(-x, y, 0).multiplyScalar(this.pixel * this.distance);
    this.target.add(shift.applyQuaternion(this.lens.quaternion)).clampScalar(-EDGE, EDGE);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  turn(x, y) {
    this.#heading -= x * RADIANS_A_PIXEL;
    this.#pitch = clamp(this.#pitch + y * RADIANS_A_PIXEL, -1.56, 1.56);
  }

  /**
   * @param {number} factor
   * @param {Point} pivot The place on the screen that stays still.
   */
  zoom(factor, [x, y] = [this.#middle, this.height / 2]) {
    const distance = clamp(this.distance / factor, 1e-3, 4 * EDGE);
    const share = 1 - distance / this.distance;
    this.pan((this.#middle - x) * share, (this.height / 2 - y) * share);
    this.distance = distance;
  }

  /**
   * @param {[Vec, Vec]} box
   * @param {number} room
   */
  fit(box, room) {
    const [low, high] = (this.box = box.map(vectorOf));
    this.centreOn(low.clone().lerp(high, 0.5).toArray(), room);
    const toEye = this.lens.quaternion.clone().conjugate();
    const distances = Array.from({ length: 8 }, (_, corner) => {
      const point = vectorOf([0, 1, 2].map((axis) => box[(corner >> axis) & 1][axis]));
      const { x, y, z } = point.sub(this.target).applyQuaternion(toEye);
      return z + Math.max((Math.abs(x) * this.height) / room, Math.abs(y)) / SLOPE;
    });
    this.distance = 1.08 * Math.max(...distances) || 10;
  }

  /**
   * @param {Vec} point
   * @param {number} room
   */
  centreOn(point, room) {
    this.#across = room / 2 / this.width;
    this.target.fromArray(point);
  }

  /** @param {number} upAxis */
  reset(upAxis) {
    this.upAxis = upAxis;
    this.#heading = START.heading;
    this.#pitch = START.pitch;
  }
}
