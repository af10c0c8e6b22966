// Reads the strokes and specks of a 2D frame, for painting and for picking.
/** @import { Columns, Point } from "./api.js" */
import { floatsOf, wordsOf } from "./api.js";
import { Kind, kindOf } from "./palette.js";

/**
 * @typedef {object} Stroke
 * @property {number} id
 * @property {number} style
 * @property {boolean} isRound
 * @property {boolean} isLine
 * @property {number} oneWay The angle that its blocking side faces, or NaN.
 * @property {Float32Array} numbers
 */

const HEAD_WORDS = 5;

export const SPECK_SIZE = 10;

/**
 * @param {Uint8Array[]} columns
 * @returns {Generator<Stroke>}
 */
export function* strokesOf(...columns) {
  for (const column of columns) {
    const [floats, words] = [floatsOf(column), wordsOf(column)];
    for (let at = 0; at < floats.length; at += HEAD_WORDS + floats[at + 2]) {
      const numbers = floats.subarray(at + HEAD_WORDS, at + HEAD_WORDS + floats[at + 2]);
      const [isRound, isLine] = [floats[at] === 0, floats[at] === 2];
      const [style, id, oneWay] = [floats[at + 1], words[at + 3], floats[at + 4]];
      yield { id, style, isRound, isLine, oneWay, numbers };
    }
  }
}

/**
 * Makes the stroke the pen's path.
 * @param {OffscreenCanvasRenderingContext2D} pen
 * @param {Stroke} stroke
 */
export function trace(pen, { isRound, isLine, numbers }) {
  pen.beginPath();
  if (isRound) {
    // Two halves of a unit circle, each placed by the same two axes at its own end.
    const [ax, ay, bx, by, ux, uy, vx, vy] = numbers;
    for (const [x, y, start] of [
      [bx, by, -Math.PI / 2],
      [ax, ay, Math.PI / 2],
    ]) {
      pen.save();
      pen.transform(ux, uy, vx, vy, x, y);
      pen.arc(0, 0, 1, start, start + Math.PI);
      pen.restore();
    }
  }
  for (let i = 0; !isRound && i < numbers.length; i += 2) {
    if (Number.isNaN(numbers[i])) {
      pen.closePath();
      pen.moveTo(numbers[i + 2], numbers[i + 3]);
    } else {
      pen.lineTo(numbers[i], numbers[i + 1]);
    }
  }
  if (!isLine) pen.closePath();
}

/**
 * Moving bodies come before static ones, and sensors last, or an area of interest would take every
 * click inside it. Of equals, the one that is under the point, and then the one drawn last.
 * @param {Columns} columns
 * @param {Point} point In the frame's pixels.
 * @param {number} reach
 * @param {number | undefined} picked
 */
export function pickFrom({ level, shapes, specks }, [x, y], reach, picked) {
  /** @type {{ id?: number, rank: number, gap: number }} */
  let best = { rank: -1, gap: 0 };
  /** @type {(id: number, style: number, gap: number) => void} */
  const offer = (id, style, gap) => {
    const kind = kindOf(style);
    const rank = kind === Kind.sensor ? 1 : kind !== Kind.static ? 3 : id === picked ? 0 : 2;
    if (rank > best.rank || (rank === best.rank && gap <= best.gap)) best = { id, rank, gap };
  };

  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d")
  );
  pen.lineWidth = 2 * reach;
  pen.lineJoin = pen.lineCap = "round";
  for (const stroke of strokesOf(level, shapes)) {
    trace(pen, stroke);
    if (!stroke.isLine && pen.isPointInPath(x, y, "evenodd")) offer(stroke.id, stroke.style, 0);
    else if (pen.isPointInStroke(x, y)) offer(stroke.id, stroke.style, reach);
  }

  const view = new DataView(specks.buffer, specks.byteOffset);
  for (let at = 0; at < specks.length; at += SPECK_SIZE) {
    const across = Math.abs(view.getUint16(at, true) / 4 - x);
    const down = Math.abs(view.getUint16(at + 2, true) / 4 - y);
    const [width, height] = [(specks[at + 4] & 15) + 1, (specks[at + 4] >> 4) + 1];
    if (across > width / 2 + reach || down > height / 2 + reach) continue;
    offer(view.getUint32(at + 6, true), specks[at + 5], Math.hypot(across, down) - width / 2);
  }
  return best.id;
}
