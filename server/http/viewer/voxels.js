// The surface of 3D tiles.
/** @import { Shape } from "./geometry.js" */
import { Builder, convexCorners } from "./geometry.js";

const MOST_TRIANGLES = 3_000_000;

/** Of two triangles, as steps along a face's two sides. */
const QUAD = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 0],
  [1, 1],
  [0, 1],
];

/**
 * Adds the faces that look one way along `axis`. Neighbours with the same value make one strip.
 * @param {Builder} builder
 * @param {Shape} tiles
 * @param {Uint16Array} whole The values of the cells that are filled, and else 0.
 * @param {number} axis
 * @param {number} side -1 or 1.
 */
function addFaces(builder, { size, cell }, whole, axis, side) {
  const strides = [1, size[0], size[0] * size[1]];
  const [run, across] = axis === 0 ? [1, 2] : [0, 3 - axis];
  const turnsRight = ((axis + 1) % 3 === run) === side > 0;
  const at = [0, 0, 0];
  for (let layer = 0; layer < size[axis] && builder.triangles < MOST_TRIANGLES; layer++) {
    const isOuter = layer + side < 0 || layer + side >= size[axis];
    for (let row = 0; row < size[across]; row++) {
      let number = layer * strides[axis] + row * strides[across];
      for (let i = 0, start = 0, value = 0; i <= size[run]; i++, number += strides[run]) {
        const shows = i < size[run] && (isOuter || !whole[number + side * strides[axis]]);
        const next = shows ? whole[number] : 0;
        if (next === value) continue;
        for (const steps of value ? QUAD : []) {
          at[axis] = layer + (side > 0 ? 1 : 0);
          at[run] = steps[turnsRight ? 0 : 1] ? i : start;
          at[across] = row + steps[turnsRight ? 1 : 0];
          builder.corner(at[0] * cell[0], at[1] * cell[1], at[2] * cell[2], value);
        }
        [start, value] = [i, next];
      }
    }
  }
}

/**
 * Null if it has too many triangles.
 * @param {Shape} tiles
 * @param {Uint16Array} cells It takes them over.
 */
export function voxelModel(tiles, cells) {
  const { size, cell, palette = [] } = tiles;
  // A one-way cell can be seen through, so it hides no face of its neighbours.
  const box = /** @type {Shape} */ ({ type: "box", half: cell.map((side) => side / 2) });
  const own = palette.map(
    ({ shape, one_way }) => (shape || one_way) && convexCorners(shape ?? box),
  );
  const builder = new Builder();
  for (let number = 0; own.length && number < cells.length; number++) {
    const value = cells[number];
    const corners = value ? own[value - 1] : undefined;
    if (!corners || builder.triangles > MOST_TRIANGLES) continue;
    const place = [
      number % size[0],
      Math.floor(number / size[0]) % size[1],
      Math.floor(number / size[0] / size[1]),
    ];
    const [x, y, z] = place.map((steps, axis) => (steps + 0.5) * cell[axis]);
    const material = value + (palette[value - 1].one_way ? 0.5 : 0);
    for (let i = 0; i < corners.length; i += 3) {
      builder.corner(x + corners[i], y + corners[i + 1], z + corners[i + 2], material);
    }
    cells[number] = 0;
  }
  for (const axis of [0, 1, 2]) {
    for (const side of [-1, 1]) addFaces(builder, tiles, cells, axis, side);
  }
  return builder.triangles < MOST_TRIANGLES ? builder.finish({ isClosed: true, edges: [] }) : null;
}
