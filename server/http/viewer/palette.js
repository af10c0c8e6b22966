// A body's hue tells its layer, and how it is filled tells its kind.

/** In the order that server/http/frame.h numbers them. */
export const Kind = { moving: 0, static: 1, sensor: 2, fast: 3 };

/** @param {number} style */
export const kindOf = (style) => (style >> 5) & 3;

export const colours = {
  rule: "#141b27",
  axis: "#222d40",
  contact: "#ff5470",
  quadtree: "#b78cff",
  grid: "#2dd4bf",
  selection: "#ffffff",
  oneWay: "#dce4f0",
  ray: "#ffe9a8",
  sight: "#7de3ff",
  stage: "#0b0f16",
};

const HUES = [212, 150, 40, 285, 185, 15, 85, 325];

/** For each kind: saturation and lightness of the outline, and the opacity of the fill. */
const LOOKS = [
  { saturation: 80, lightness: 64, fill: 0.5 },
  { saturation: 30, lightness: 54, fill: 0.3 },
  { saturation: 75, lightness: 72, fill: 0.07 },
  { saturation: 100, lightness: 70, fill: 1 },
];

/** @param {number} bit */
export const hueOf = (bit) => HUES[bit % HUES.length] + 9 * Math.floor(bit / HUES.length);

/**
 * @param {number} bit The lowest of the body's layers.
 * @param {number} kind
 */
export function paintFor(bit, kind) {
  const { saturation, lightness, fill } = LOOKS[kind];
  const colour = `${hueOf(bit)} ${saturation}% ${lightness}%`;
  return { stroke: `hsl(${colour})`, fill: `hsl(${colour} / ${fill})` };
}
