// Turns the mouse, fingers and keys into camera moves, clicks and drags.
/** @import { Point } from "./api.js" */
/** @import { Camera } from "./stage.js" */

/**
 * @typedef {object} Listener
 * @property {() => Camera | undefined} camera
 * @property {() => boolean} dragCasts
 * @property {() => void} moved The camera did.
 * @property {(place: Point | null) => void} hovered
 * @property {(place: Point, casts: boolean) => Press} pressed
 * @property {Record<string, () => void>} keys By `event.key`.
 */

/**
 * What a press may turn into. It is made at once, while the picture is the one that was aimed at.
 * @typedef {{ clicked: () => void, dragged: (to: Point) => void }} Press
 */

/** A press that strays no more pixels than this is a click. */
const CLICK_SLOP = 4;

/** @type {Record<string, (camera: Camera) => void>} */
const CAMERA_KEYS = {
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
 * @param {Listener} listener
 */
function watchPointers(canvas, listener) {
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  /** @type {Press | undefined} */
  let press;
  /** @type {"cast" | "turn" | "pan"} */
  let drag = "pan";
  let isClick = false;

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, placeOf(event));
    isClick = event.button === 0 && pressed.size === 1;
    const casts = event.ctrlKey || event.metaKey || listener.dragCasts();
    drag = !isClick || event.shiftKey ? "pan" : casts ? "cast" : "turn";
    press = isClick ? listener.pressed(placeOf(event), drag === "cast") : undefined;
  });

  canvas.addEventListener("pointermove", (event) => {
    const place = placeOf(event);
    const last = pressed.get(event.pointerId);
    const camera = listener.camera();
    listener.hovered(place);
    if (!camera || !last || (isClick && distance(last, place) <= CLICK_SLOP)) return;
    isClick = false;
    pressed.set(event.pointerId, place);
    if (drag === "cast") return press?.dragged(place);

    const other = [...pressed.values()].find((point) => point !== place);
    if (other) camera.zoom((distance(place, other) + 1) / (distance(last, other) + 1), last);
    camera[drag](place[0] - last[0], place[1] - last[1]);
    listener.moved();
  });

  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && isClick) press?.clicked();
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => listener.hovered(null));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}

/**
 * Whether the control that has the focus uses this key itself.
 * @param {KeyboardEvent} event
 */
function isForControl({ target, key }) {
  if (key === "Escape" || !(target instanceof HTMLElement)) return false;
  if (target.matches("[type=range]")) return key.startsWith("Arrow");
  if (target.matches("select")) return key === " " || key.startsWith("Arrow");
  if (target.matches("button, [type=checkbox]")) return key === " ";
  return target.matches("input, textarea");
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Listener} listener
 */
export function watchGestures(canvas, listener) {
  watchPointers(canvas, listener);
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
    // A pinch on a touchpad arrives as a short scroll with Ctrl held.
    listener.camera()?.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), placeOf(event));
    listener.moved();
  });
  // Space would work a clicked control again, and not pause. One reached by Tab keeps the focus.
  addEventListener("click", ({ detail }) => {
    if (detail && document.activeElement?.matches("button, [type=checkbox]")) canvas.focus();
  });
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isForControl(event)) return;
    const camera = listener.camera();
    // Held down, it would have the match copied over and over.
    if (event.repeat && event.key === " ") return event.preventDefault();
    if (Object.hasOwn(listener.keys, event.key)) listener.keys[event.key]();
    else if (camera && Object.hasOwn(CAMERA_KEYS, event.key)) CAMERA_KEYS[event.key](camera);
    else return;
    event.preventDefault();
    listener.moved();
  });
}
