// A worker that turns a frame's columns into a picture, so that a heavy frame never holds up the
// page's panning and zooming. server/http/frame.h lays out the columns.
import { Kind, colours, paintFor } from "./palette.js";

/** @typedef {{ columns: import("./api.js").Columns, width: number, height: number, ratio: number }} Job */

const Stroke = { round: 0, area: 1, line: 2 };
const SPECK_SIZE = 6;
const ROUND_BIT = 128;

const canvas = new OffscreenCanvas(1, 1);
const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
  canvas.getContext("2d", { willReadFrequently: true })
);

/** Device pixels to a pixel of the frame. */
let ratio = 1;

const kindOf = (/** @type {number} */ style) => (style >> 5) & 3;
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
  const view = new DataView(specks.buffer);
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
 * Two halves of a unit circle, each placed by the same two axes at its own end.
 * @param {Float32Array} numbers
 */
function traceRound(numbers) {
  const [ax, ay, bx, by, ux, uy, vx, vy] = numbers.map((number) => number * ratio);
  pen.setTransform(ux, uy, vx, vy, bx, by);
  pen.arc(0, 0, 1, -Math.PI / 2, Math.PI / 2);
  pen.setTransform(ux, uy, vx, vy, ax, ay);
  pen.arc(0, 0, 1, Math.PI / 2, 1.5 * Math.PI);
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
}

/**
 * Makes each stroke of the column the pen's path in turn.
 * @param {Uint8Array} column
 * @param {(style: number) => boolean} wanted
 * @param {(style: number, isLine: boolean) => void} paint
 */
function eachStroke(column, wanted, paint) {
  const stream = new Float32Array(column.buffer);
  for (let at = 0; at < stream.length; at += 3 + stream[at + 2]) {
    const stroke = stream[at];
    const style = stream[at + 1] & ~ROUND_BIT;
    if (!wanted(style)) continue;
    const numbers = stream.subarray(at + 3, at + 3 + stream[at + 2]);
    pen.beginPath();
    if (stroke === Stroke.round) traceRound(numbers);
    else for (let i = 0; i < numbers.length; i += 2) pen.lineTo(numbers[i], numbers[i + 1]);
    if (stroke !== Stroke.line) pen.closePath();
    paint(style, stroke === Stroke.line);
  }
}

/**
 * @param {Uint8Array} shapes
 * @param {number} kind
 */
function paintShapes(shapes, kind) {
  pen.setLineDash(kind === Kind.sensor ? [5, 4] : []);
  eachStroke(
    shapes,
    (style) => kindOf(style) === kind,
    (style, isLine) => {
      pen.fillStyle = paints[style].fill;
      pen.strokeStyle = paints[style].stroke;
      pen.lineWidth = isLine ? 2 : 1;
      if (!isLine) pen.fill("evenodd");
      pen.stroke();
    },
  );
  pen.setLineDash([]);
}

/** @param {Uint8Array} column */
function paintCells(column) {
  const cells = new Float32Array(column.buffer);
  pen.lineWidth = 1;
  for (let at = 0; at < cells.length; at += 6) {
    const [x, y, width, height, isGrid, bodies] = cells.subarray(at, at + 6);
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
  const contacts = new Float32Array(column.buffer);
  pen.fillStyle = pen.strokeStyle = colours.contact;
  pen.lineWidth = 1;
  for (let at = 0; at < contacts.length; at += 3) {
    const [x, y, hasSensor] = contacts.subarray(at, at + 3);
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
  eachStroke(
    selection,
    () => true,
    () => pen.stroke(),
  );
}

addEventListener("message", (/** @type {MessageEvent<Job>} */ { data: job }) => {
  const { columns } = job;
  ratio = job.ratio;
  canvas.width = Math.ceil(job.width * ratio);
  canvas.height = Math.ceil(job.height * ratio);
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.lineJoin = pen.lineCap = "round";
  paintCells(columns.cells);
  paintShapes(columns.shapes, Kind.static);
  paintSpecks(columns.specks);
  for (const kind of [Kind.sensor, Kind.moving, Kind.fast]) paintShapes(columns.shapes, kind);
  paintContacts(columns.contacts);
  paintSelection(columns.selection);
  const picture = canvas.transferToImageBitmap();
  postMessage(picture, { transfer: [picture] });
});
