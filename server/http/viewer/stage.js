// What the 2D and the 3D picture have in common.
/** @import { Call, Frame, Point, Query, Vec } from "./api.js" */

/**
 * @typedef {object} Camera
 * @property {number} width In CSS pixels.
 * @property {number} height
 * @property {(point: Vec) => Point | null} project Null if it is behind the eye.
 * @property {(from: Vec, to: Vec) => [Point, Point] | null} projectLine What of it is in front.
 * @property {(point: Vec) => number} pixelAt World units to a pixel there.
 * @property {(x: number, y: number) => void} pan Moves the picture by so many pixels.
 * @property {(x: number, y: number) => void} turn What a plain drag does to the camera.
 * @property {(factor: number, pivot?: Point) => void} zoom Above 1 goes closer.
 * @property {(box: [Vec, Vec], room: number) => void} fit Into so many pixels from the left.
 * @property {(point: Vec, room: number) => void} centreOn Likewise. The keys then zoom on it.
 */

/**
 * @typedef {object} Stage
 * @property {Camera} camera
 * @property {Record<string, string>} ups The label of each way up, by its name in the address.
 * @property {Record<string, string>} tools The label of each thing that a drag can do.
 * @property {string} hints
 * @property {string[]} omitted What it could not draw of its last frame.
 * @property {boolean} [isInexact] A shape changed while it was fetched for its last frame.
 * @property {(name: string) => void} setUp For a new world too.
 * @property {() => Query} query What a frame must be asked for with.
 * @property {(frame: Frame, query: Query, source: Query) => Promise<() => void>} prepare Gives the
 *   function that puts the frame on the stage. One call at a time.
 * @property {() => void} clear
 * @property {(pen: CanvasRenderingContext2D, picked: number | undefined) => void} draw
 * @property {(place: Point, picked: number | undefined) => number | undefined} pick From the frame
 *   that is on the stage, so it needs no server. A static body that is `picked` already comes last.
 * @property {(place: Point, from?: Vec) => Vec} aim Where a dragged ray starts, or ends after `from`.
 * @property {(place: Point, mask: number) => Call} probe Asks what is under the pointer.
 */

/** How many pixels a click may miss by. */
export const GRAB = 4;

/** The largest coordinate that a world takes. */
export const EDGE = 1e9;

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * Without the digits that a pointer cannot mean.
 * @param {Vec} point
 * @param {number} pixel
 */
export function rounded(point, pixel) {
  const digits = clamp(Math.ceil(-Math.log10(pixel)), 0, 20);
  return point.map((place) => +clamp(place, -EDGE, EDGE).toFixed(digits));
}
