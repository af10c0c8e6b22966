/** @import { Point, Vec } from "./api.js" */
import { EDGE, clamp } from "./stage.js";

/**
 * The part of the plane which a frame shows: its least corner, its size in pixels, and the world
 * units to a pixel.
 * @typedef {{ left: number, top: number, width: number, height: number, pixel: number }} Area
 */

/** A frame goes this many pixels past each side, so that a pan does not uncover a blank strip. */
const MARGIN = 48;

/** The most pixels to a frame's side that the server takes. */
const LONGEST_SIDE = 8192;

/** Maps between a 2D world and the canvas, which is measured in CSS pixels. */
export class FlatCamera {
  /** @type {Point} */
  centre = [0, 0];
  /** World units to a pixel. */
  pixel = 1;
  /** -1 when y points up the screen. */
  down = 1;
  width = 1;
  height = 1;
  /** How far across the picture the point is that was last brought to the middle. */
  #across = 0.5;

  /**
   * @param {Vec} point
   * @returns {Point}
   */
  project([u, v]) {
    return [
      (u - this.centre[0]) / this.pixel + this.width / 2,
      ((v - this.centre[1]) / this.pixel) * this.down + this.height / 2,
    ];
  }

  /**
   * @param {Vec} from
   * @param {Vec} to
   * @returns {[Point, Point]}
   */
  projectLine(from, to) {
    return [this.project(from), this.project(to)];
  }

  /**
   * @param {Point} point
   * @returns {Point}
   */
  toWorld([x, y]) {
    return [
      clamp(this.centre[0] + (x - this.width / 2) * this.pixel, -EDGE, EDGE),
      clamp(this.centre[1] + (y - this.height / 2) * this.pixel * this.down, -EDGE, EDGE),
    ];
  }

  /**
   * Moves the picture by so many pixels.
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) {
    this.centre = this.toWorld([this.width / 2 - x, this.height / 2 - y]);
  }

  /**
   * @param {number} factor Above 1 goes closer.
   * @param {Point} pivot The place on the screen that stays still.
   */
  zoom(factor, pivot = [this.#across * this.width, this.height / 2]) {
    const held = this.toWorld(pivot);
    this.pixel = clamp(this.pixel / factor, 1e-6, 1e7);
    const [x, y] = this.project(held);
    this.pan(pivot[0] - x, pivot[1] - y);
  }

  /**
   * @param {[Vec, Vec]} box
   * @param {number} room
   */
  fit([low, high], room) {
    this.pixel = Math.max((high[0] - low[0]) / room, (high[1] - low[1]) / this.height) || 0.1;
    this.zoom(0.88);
    this.centreOn([(low[0] + high[0]) / 2, (low[1] + high[1]) / 2], room);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  turn(x, y) {
    this.pan(x, y);
  }

  pixelAt() {
    return this.pixel;
  }

  /**
   * @param {Vec} point
   * @param {number} room
   */
  centreOn([x, y], room) {
    this.#across = room / 2 / this.width;
    this.centre = [x + ((this.width - room) / 2) * this.pixel, y];
  }

  /** @returns {Area} */
  area() {
    const width = Math.min(Math.ceil(this.width) + 2 * MARGIN, LONGEST_SIDE);
    const height = Math.min(Math.ceil(this.height) + 2 * MARGIN, LONGEST_SIDE);
    const left = this.centre[0] - (width / 2) * this.pixel;
    const top = this.centre[1] - (height / 2) * this.pixel;
    return { left, top, width, height, pixel: this.pixel };
  }
}
