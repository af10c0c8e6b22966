// The cards over the picture, and the list of layers beside it.
/** @import { Frame, Point } from "./api.js" */
import { counted, find, make, setText } from "./dom.js";
import { describe } from "./msgpack.js";
import { Kind, paintFor } from "./palette.js";

const LONGEST_VALUE = 2000;
const HITS_LISTED = 8;

/**
 * Keys that a card leaves out while they have these values.
 * @type {Record<string, string[]>}
 */
const DEFAULTS = {
  angle: ["0"],
  rotation: ["[0, 0, 0, 1]"],
  scale: ["1", "[1, 1]"],
  enabled: ["true"],
  static: ["false"],
  sensor: ["false"],
  mask: ["4294967295"],
  group: ["0"],
  margin: ["0"],
  fast: ["false"],
  z: ["0"],
  visible: ["true"],
  listening: ["true"],
  stroke_width: ["0"],
};

/**
 * @param {string} name
 * @param {string | null} title Null hides the card.
 * @param {string[][]} rows Each a key and a value.
 */
function fillCard(name, title, rows) {
  find(`${name}-card`, HTMLElement).hidden = title === null;
  setText(`${name}-title`, title ?? "");
  const list = find(`${name}-keys`, HTMLElement);
  if (list.children.length !== 2 * rows.length) {
    list.replaceChildren(...rows.flatMap(() => [make("dt"), make("dd")]));
  }
  rows.flat().forEach((text, i) => {
    const isLong = text.length > LONGEST_VALUE;
    setText(list.children[i], isLong ? `${text.slice(0, LONGEST_VALUE)}…` : text);
  });
}

/**
 * @param {[string, unknown]} entry
 * @returns {string[][]}
 */
function rowsOf([key, value]) {
  if (key === "shape") {
    const { type, ...sizes } = /** @type {Record<string, unknown>} */ (value);
    const rows = Object.entries(sizes).map(([name, size]) => [
      name,
      size === null ? "too many to show" : describe(size),
    ]);
    return [[key, String(type)], ...rows];
  }
  if (key === "box" && Array.isArray(value)) {
    return ["box min", "box max"].map((name, i) => [name, describe(value[i])]);
  }
  return key === "id" || DEFAULTS[key]?.includes(describe(value)) ? [] : [[key, describe(value)]];
}

/**
 * @param {{ id: number, how: string } | null} picked
 * @param {Frame["body"]} body
 */
export function showBody(picked, body) {
  if (!picked) return fillCard("body", null, []);
  if (!body) return fillCard("body", `Body ${picked.id}`, [["", "Not there at this moment"]]);
  const rows = Object.entries(body)
    .filter(([key]) => key !== "world_pos" || "parent" in body)
    .flatMap(rowsOf);
  fillCard("body", `Body ${picked.id}`, [...rows, ["picked by", picked.how]]);
}

/**
 * @param {[Point, Point] | null} ray
 * @param {Frame["hits"]} hits
 * @param {number} count
 */
export function showRay(ray, hits, count) {
  if (!ray) return fillCard("ray", null, []);
  const length = Math.hypot(ray[1][0] - ray[0][0], ray[1][1] - ray[0][1]);
  const rows = hits
    .slice(0, HITS_LISTED)
    .map(({ id, t }) => [`at ${describe(+(t * length).toPrecision(4))}`, `body ${id}`]);
  const outcome = count ? counted(count, "hit", "hits") : "a miss";
  fillCard("ray", `Ray: ${outcome}`, [
    ["from", describe(ray[0])],
    ["to", describe(ray[1])],
    ...rows,
  ]);
}

/** A row for each layer bit, shown while it is in view or switched off. */
export class Layers {
  #rows = Array.from({ length: 32 }, (_, bit) => {
    const toggle = Object.assign(make("input"), { type: "checkbox", checked: true });
    const swatch = make("i");
    const count = make("span");
    const row = make("label", toggle, `Layer ${2 ** bit}`, count, swatch);
    swatch.style.color = paintFor(bit, Kind.moving).stroke;
    row.hidden = true;
    return { row, toggle, count };
  });

  constructor() {
    find("layers", HTMLElement).append(...this.#rows.map(({ row }) => row));
  }

  mask() {
    return this.#rows.reduce((mask, { toggle }, bit) => mask + (toggle.checked ? 2 ** bit : 0), 0);
  }

  reset() {
    for (const { toggle } of this.#rows) toggle.checked = true;
    this.show(this.#rows.map(() => 0));
  }

  /** @param {number[]} counts */
  show(counts) {
    this.#rows.forEach(({ row, toggle, count }, bit) => {
      row.hidden = toggle.checked && counts[bit] === 0;
      setText(count, toggle.checked ? counts[bit].toLocaleString("en") : "");
    });
  }
}
