// Turns the mouse, fingers and keys on the canvas into camera moves, clicks and drags.
/** @import { Point } from "./api.js" */
/** @import { Camera } from "./camera.js" */

/**
 * Points are in the world.
 * @typedef {object} Listener
 * @property {() => boolean} dragPans
 * @property {() => void} moved The camera did.
 * @property {(point: Point) => void} hovered
 * @property {(point: Point) => void} clicked
 * @property {(from: Point, to: Point) => void} dragged
 */

/** A press that strays no more pixels than this is a click. */
const CLICK_SLOP = 4;

/** @type {Record<string, (camera: Camera) => void>} */
const KEYS = {
  ArrowLeft: (camera) => camera.pan(60, 0),
  ArrowRight: (camera) => camera.pan(-60, 0),
  ArrowUp: (camera) => camera.pan(0, 60),
  ArrowDown: (camera) => camera.pan(0, -60),
  "+": (camera) => camera.zoom(1.25),
  "=": (camera) => camera.zoom(1.25),
  "-": (camera) => camera.zoom(0.8),
};

/**
 * @param {MouseEvent} event
 * @returns {Point}
 */
function placeOf(event) {
  return [event.offsetX, event.offsetY];
}

/**
 * @param {Point} a
 * @param {Point} b
 */
function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {Listener} listener
 */
function watchPointers(canvas, camera, listener) {
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  /** @type {Point} */
  let start = [0, 0];
  let pans = false;
  let isClick = false;

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, placeOf(event));
    start = camera.toWorld(placeOf(event));
    isClick = event.button === 0 && pressed.size === 1;
    pans = !isClick || event.shiftKey || listener.dragPans();
  });

  canvas.addEventListener("pointermove", (event) => {
    const place = placeOf(event);
    const last = pressed.get(event.pointerId);
    listener.hovered(camera.toWorld(place));
    if (!last || (isClick && distance(last, place) <= CLICK_SLOP)) return;
    isClick = false;
    pressed.set(event.pointerId, place);
    if (!pans) return listener.dragged(start, camera.toWorld(place));

    const other = [...pressed.values()].find((point) => point !== place);
    if (other) camera.zoom((distance(place, other) + 1) / (distance(last, other) + 1), last);
    camera.pan(place[0] - last[0], place[1] - last[1]);
    listener.moved();
  });

  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && isClick) listener.clicked(start);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {Listener} listener
 */
export function watchGestures(canvas, camera, listener) {
  watchPointers(canvas, camera, listener);
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
    // A pinch on a touchpad arrives as a short scroll with Ctrl held.
    camera.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), placeOf(event));
    listener.moved();
  });
  canvas.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS[event.key](camera);
    listener.moved();
  });
}
