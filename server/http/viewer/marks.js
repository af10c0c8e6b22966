// What is drawn over either picture, and hidden by nothing: the ray, and the picked body's contacts
// and lines of sight.
/** @import { Hit, Selected, Vec } from "./api.js" */
/** @import { Camera } from "./stage.js" */
import { startsInside } from "./cards.js";
import { colours } from "./palette.js";

/** @typedef {{ from: Vec, to: Vec, hits: Hit[] }} Shot */

const NORMAL_PIXELS = 30;

/**
 * @param {Vec} from
 * @param {Vec} way
 * @param {number} t
 */
export const along = (from, way, t) => from.map((place, axis) => place + way[axis] * t);

export class Marks {
  #pen;
  #camera;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   */
  constructor(pen, camera) {
    this.#pen = pen;
    this.#camera = camera;
  }

  /**
   * Solid as far as the first surface that it meets, and dashed beyond.
   * @param {Shot} shot
   */
  shot({ from, to, hits }) {
    const first = hits.find((hit) => !startsInside(hit));
    this.#pen.fillStyle = this.#pen.strokeStyle = colours.ray;
    this.#line(from, first?.point ?? to, 2);
    if (first) this.#line(first.point, to, 1, [3, 5]);
    this.#dot(from, 3);
    for (const hit of hits) {
      this.#dot(hit.point, hit === first ? 4.5 : 2.5);
      this.#arrow(hit.point, hit.normal, 0.6 * NORMAL_PIXELS);
    }
  }

  /** @param {Selected} selected */
  body({ touches, sees }) {
    this.#pen.fillStyle = this.#pen.strokeStyle = colours.sight;
    if (sees && typeof sees !== "string") {
      for (const { middle } of sees.moving) {
        this.#line(sees.eye, middle, 1, [6, 3]);
        this.#dot(middle, 2.5);
      }
    }
    this.#pen.fillStyle = this.#pen.strokeStyle = colours.contact;
    for (const { point, normal, depth, sensor } of touches?.first ?? []) {
      if (!point || sensor) continue;
      this.#dot(point, 4);
      this.#line(point, along(point, normal, -depth), 5);
      this.#arrow(point, normal, NORMAL_PIXELS);
    }
  }

  /**
   * Only as far as the picture's edges: dashes along an endless ray would take the canvas minutes.
   * @param {Vec} from
   * @param {Vec} to
   * @param {number} width
   * @param {number[]} dashes
   */
  #line(from, to, width, dashes = []) {
    const ends = this.#camera.projectLine(from, to);
    if (!ends) return;
    const [start, way] = [ends[0], along(ends[1], ends[0], -1)];
    let [enter, leave] = [0, 1];
    [this.#camera.width, this.#camera.height].forEach((side, axis) => {
      const [a, b] = [-width, side + width].map((edge) => (edge - start[axis]) / way[axis]);
      [enter, leave] = [Math.max(enter, Math.min(a, b)), Math.min(leave, Math.max(a, b))];
    });
    if (!(enter <= leave)) return;
    this.#pen.lineWidth = width;
    this.#pen.setLineDash(dashes);
    this.#pen.beginPath();
    for (const t of [enter, leave]) this.#pen.lineTo(start[0] + way[0] * t, start[1] + way[1] * t);
    this.#pen.stroke();
  }

  /**
   * @param {Vec} from
   * @param {Vec} way Of unit length, or zero.
   * @param {number} pixels
   */
  #arrow(from, way, pixels) {
    const to = along(from, way, pixels * this.#camera.pixelAt(from));
    const [start, tip] = [this.#camera.project(from), this.#camera.project(to)];
    if (!start || !tip || Math.hypot(tip[0] - start[0], tip[1] - start[1]) < 3) return;
    this.#line(from, to, 1.5);
    const angle = Math.atan2(tip[1] - start[1], tip[0] - start[0]);
    this.#pen.beginPath();
    for (const turn of [0, 2.4, -2.4]) {
      this.#pen.lineTo(tip[0] + 4 * Math.cos(angle + turn), tip[1] + 4 * Math.sin(angle + turn));
    }
    this.#pen.fill();
  }

  /**
   * @param {Vec} point
   * @param {number} radius
   */
  #dot(point, radius) {
    const centre = this.#camera.project(point);
    if (!centre) return;
    this.#pen.beginPath();
    this.#pen.arc(...centre, radius, 0, 2 * Math.PI);
    this.#pen.fill();
  }
}
