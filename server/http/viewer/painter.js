// A worker that turns a frame's columns into a picture, so that a heavy frame never holds up the
// page's panning and zooming. server/http/frame.h lays out the columns.
/** @import { Stroke } from "./strokes.js" */
import { floatsOf } from "./api.js";
import { Kind, colours, kindOf, paintFor } from "./palette.js";
import { SPECK_SIZE, strokesOf, trace } from "./strokes.js";

/** @typedef {{ columns: import("./api.js").Columns, width: number, height: number, ratio: number }} Job */

const ROUND_BIT = 128;
const ARROW_PIXELS = 4;

const canvas = new OffscreenCanvas(1, 1);
const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
  canvas.getContext("2d", { willReadFrequently: true })
);

/** Device pixels to a pixel of the frame. */
let ratio = 1;

const paints = Array.from({ length: 128 }, (_, style) => paintFor(style & 31, kindOf(style)));

/** Each style's colour as the bytes of a pixel. */
const pixels = paints.map(({ stroke }) => {
  pen.fillStyle = stroke;
  pen.fillRect(0, 0, 1, 1);
  return new Uint32Array(pen.getImageData(0, 0, 1, 1).data.buffer)[0];
});

/**
 * Writes the pixels themselves: a canvas takes far too long over 100,000 paths.
 * @param {Uint8Array} specks
 */
function paintSpecks(specks) {
  if (specks.length === 0) return;
  const { width, height } = canvas;
  const image = pen.getImageData(0, 0, width, height);
  const screen = new Uint32Array(image.data.buffer);
  const view = new DataView(specks.buffer, specks.byteOffset);
  for (let at = 0; at < specks.length; at += SPECK_SIZE) {
    const style = specks[at + 5];
    const across = Math.round(((specks[at + 4] & 15) + 1) * ratio);
    const down = Math.round(((specks[at + 4] >> 4) + 1) * ratio);
    const left = Math.round((view.getUint16(at, true) / 4) * ratio - across / 2);
    const top = Math.round((view.getUint16(at + 2, true) / 4) * ratio - down / 2);
    for (let y = Math.max(top, 0); y < Math.min(top + down, height); y++) {
      const slope = style & ROUND_BIT ? (2 * (y - top) + 1) / down - 1 : 0;
      const inset = Math.round((across / 2) * (1 - Math.sqrt(1 - slope * slope)));
      const end = y * width + Math.min(left + across - inset, width);
      for (let i = y * width + Math.max(left + inset, 0); i < end; i++) {
        screen[i] = pixels[style & ~ROUND_BIT];
      }
    }
  }
  pen.putImageData(image, 0, 0);
}

/**
 * The least and the greatest that a stroke reaches along a direction.
 * @param {Stroke} stroke
 * @param {number} x
 * @param {number} y
 */
function spanOf({ isRound, numbers }, x, y) {
  const places = Array.from(
    { length: numbers.length / 2 },
    (_, i) => numbers[2 * i] * x + numbers[2 * i + 1] * y,
  );
  const radius = isRound ? Math.hypot(...places.splice(2)) : 0;
  const sorted = Float32Array.from(places.filter(Number.isFinite)).sort();
  return [sorted[0] - radius, sorted[sorted.length - 1] + radius];
}

/**
 * It fades away from the side that blocks, and an arrow shows the way in which it can be passed.
 * @param {Stroke} stroke
 * @param {string} colour
 */
function paintOneWay(stroke, colour) {
  const [x, y] = [Math.cos(stroke.oneWay), Math.sin(stroke.oneWay)];
  const [[back, front], [left, right]] = [spanOf(stroke, x, y), spanOf(stroke, -y, x)];
  pen.fillStyle = pen.strokeStyle = colour;
  if (!stroke.isLine) {
    const fade = pen.createLinearGradient(front * x, front * y, (back - 1) * x, (back - 1) * y);
    fade.addColorStop(0, colour);
    fade.addColorStop(1, colour.replace(")", " / 0.1)"));
    pen.fillStyle = pen.strokeStyle = fade;
    pen.globalAlpha = 0.35;
    pen.fill("evenodd");
    pen.globalAlpha = 1;
  }
  pen.stroke();
  if (right - left < 2 * ARROW_PIXELS) return;
  pen.save();
  pen.rotate(stroke.oneWay);
  pen.translate((back + front) / 2, (left + right) / 2);
  pen.beginPath();
  for (const side of [-1, 0, 1])
    pen.lineTo(ARROW_PIXELS * (side ? -0.5 : 0.5), ARROW_PIXELS * side);
  Object.assign(pen, { strokeStyle: colours.oneWay, lineWidth: 1.5 }).setLineDash([]);
  pen.stroke();
  pen.restore();
}

/**
 * @param {Job["columns"]} columns
 * @param {number} kind
 */
function paintShapes({ level, shapes }, kind) {
  pen.setLineDash(kind === Kind.sensor ? [5, 4] : []);
  for (const stroke of strokesOf(level, shapes)) {
    if (kindOf(stroke.style) !== kind) continue;
    const paint = paints[stroke.style & ~ROUND_BIT];
    trace(pen, stroke);
    pen.lineWidth = stroke.isLine ? 2 : 1;
    if (!Number.isNaN(stroke.oneWay)) {
      paintOneWay(stroke, paint.stroke);
      continue;
    }
    pen.fillStyle = paint.fill;
    pen.strokeStyle = paint.stroke;
    if (!stroke.isLine) pen.fill("evenodd");
    pen.stroke();
  }
  pen.setLineDash([]);
}

/** @param {Uint8Array} column */
function paintCells(column) {
  const cells = floatsOf(column);
  pen.lineWidth = 1;
  for (let at = 0; at < cells.length; at += 8) {
    const [x, y, , right, bottom, , isGrid, bodies] = cells.subarray(at, at + 8);
    const [width, height] = [right - x, bottom - y];
    pen.fillStyle = pen.strokeStyle = isGrid ? colours.grid : colours.quadtree;
    pen.globalAlpha = Math.min(0.2, 0.012 * bodies);
    if (isGrid) pen.fillRect(x, y, width, height);
    pen.globalAlpha = 0.4;
    pen.strokeRect(x, y, width, height);
  }
  pen.globalAlpha = 1;
}

/** @param {Uint8Array} column */
function paintContacts(column) {
  const contacts = floatsOf(column);
  pen.fillStyle = pen.strokeStyle = colours.contact;
  pen.lineWidth = 1;
  for (let at = 0; at < contacts.length; at += 4) {
    const [x, y, , hasSensor] = contacts.subarray(at, at + 4);
    pen.beginPath();
    pen.arc(x, y, 2.5, 0, 2 * Math.PI);
    if (hasSensor) pen.stroke();
    else pen.fill();
  }
}

/** @param {Uint8Array} selection */
function paintSelection(selection) {
  pen.strokeStyle = colours.selection;
  pen.lineWidth = 2;
  for (const stroke of strokesOf(selection)) {
    trace(pen, stroke);
    pen.stroke();
  }
}

addEventListener("message", (/** @type {MessageEvent<Job>} */ { data: job }) => {
  const { columns } = job;
  ratio = job.ratio;
  canvas.width = Math.ceil(job.width * ratio);
  canvas.height = Math.ceil(job.height * ratio);
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.lineJoin = pen.lineCap = "round";
  paintCells(columns.cells);
  paintShapes(columns, Kind.static);
  paintSpecks(columns.specks);
  for (const kind of [Kind.sensor, Kind.moving, Kind.fast]) paintShapes(columns, kind);
  paintContacts(columns.contacts);
  paintSelection(columns.selection);
  const picture = canvas.transferToImageBitmap();
  postMessage(picture, { transfer: [picture] });
});
