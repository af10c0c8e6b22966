// The cards over the picture. All numbers are shown as the server spelt them.
/** @import { Answer, Hit, Selected, Touch } from "./api.js" */
import { NONE } from "./api.js";
import { counted, describe, find, make, reveal, setText } from "./dom.js";

/** @typedef {[key: string, value: string, id?: number]} Row With an id, it heads that body's rows. */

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
  filled: ["true"],
  stroke_width: ["0"],
};

/**
 * Changes only what differs, so that text can be selected and a heading clicked while frames come.
 * @param {string} name
 * @param {string} title
 * @param {Row[]} rows
 */
function fill(name, title, rows) {
  setText(`${name}-title`, title);
  const list = find(`${name}-keys`, HTMLElement);
  while (list.children.length > 2 * rows.length) list.lastElementChild?.remove();
  while (list.children.length < 2 * rows.length) list.append(make("dt"), make("dd"));
  rows.forEach(([key, value, id], i) => {
    const term = list.children[2 * i];
    setText(term, key);
    setText(list.children[2 * i + 1], value);
    if (id === undefined) term.removeAttribute("data-id");
    else term.setAttribute("data-id", String(id));
  });
}

/**
 * @param {Partial<Hit & Touch>} hit
 * @param {(keyof Hit | keyof Touch)[]} keys
 * @returns {Row[]}
 */
function rowsOfHit(hit, keys) {
  const isGiven = (/** @type {unknown} */ value) => value !== undefined && value !== NONE;
  return keys.filter((key) => isGiven(hit[key])).map((key) => [key, describe(hit[key])]);
}

/**
 * @param {Selected} selected
 * @returns {Row[]}
 */
function rowsOfBody({ body, counts, data }) {
  return Object.entries(body).flatMap(
    /** @returns {Row[]} */ ([key, value]) => {
      if (key === "shape") {
        const { type, ...sizes } = /** @type {Record<string, unknown>} */ (value);
        const rest = Object.entries({ ...sizes, ...counts });
        return [[key, String(type)], ...rest.map(([name, size]) => rowOf(name, size))];
      }
      if (key === "box" && Array.isArray(value)) {
        return [rowOf("box min", value[0]), rowOf("box max", value[1])];
      }
      if (key === "data") return [[key, data ?? ""]];
      const isPlain = key === "id" || (key === "world_pos" && !("parent" in body));
      return isPlain || DEFAULTS[key]?.includes(describe(value)) ? [] : [rowOf(key, value)];
    },
  );
}

/**
 * @param {string} key
 * @param {unknown} value
 * @returns {Row}
 */
function rowOf(key, value) {
  return [key, describe(value)];
}

/** @param {Selected["touches"]} touches */
function showTouches(touches) {
  if (!touches) return fill("touch", "Too many contacts to list", []);
  const rows = touches.first.flatMap(
    /** @returns {Row[]} */ (touch) => {
      const heading = `body ${touch.id}`;
      if (!touch.point) return [[heading, "gone since the tick", touch.id]];
      if (touch.sensor) return [[heading, "with a sensor", touch.id]];
      const rest = rowsOfHit(touch, ["depth", "point", "normal", "part", "material"]);
      return [[heading, touch.depth < 0 ? "apart" : "", touch.id], ...rest];
    },
  );
  const cut = touches.count > touches.first.length ? `, the first ${touches.first.length}` : "";
  fill("touch", counted(touches.count, "contact", "contacts") + cut, rows);
}

/** @param {Selected["sees"]} sees */
function showSight(sees) {
  if (sees === null) return fill("sight", "What it sees", []);
  if (typeof sees === "string") return fill("sight", "What it sees", [["error", sees]]);
  /** @type {Row[]} */
  const rows = sees.moving.map(({ id, exposure }) => [`body ${id}`, `exposure ${exposure}`, id]);
  const rest = sees.count - rows.length;
  if (rest) rows.push([rows.length < 200 ? "static" : "others", counted(rest, "body", "bodies")]);
  fill("sight", `Sees ${counted(sees.count, "body", "bodies")}`, rows);
}

/**
 * @param {number | undefined} id
 * @param {Selected | null} [selected] Left out until a frame tells.
 */
export function showBody(id, selected) {
  reveal("body-card", id !== undefined);
  reveal("body-details", Boolean(selected));
  /** @type {Row[]} */
  const absence = selected === null ? [["", "Not there at this moment"]] : [];
  fill("body", `Body ${id}`, selected ? rowsOfBody(selected) : absence);
  if (!selected) return;
  showTouches(selected.touches);
  showSight(selected.sees);
}

/** @param {Hit} hit */
export const startsInside = (hit) => hit.normal.every((part) => part === 0);

/**
 * @param {Answer<Hit[]> | undefined} answer
 * @param {number} limit
 */
export function showHits(answer, limit) {
  if (!answer?.result) return fill("ray", "Ray", answer?.error ? [["error", answer.error]] : []);
  const hits = answer.result;
  const rows = hits.flatMap(
    /** @returns {Row[]} */ (hit) => [
      [`body ${hit.id}`, startsInside(hit) ? "starts inside" : "", hit.id],
      ...rowsOfHit(hit, ["t", "point", "normal", "part", "material", "enters"]),
    ],
  );
  const count = (hits.length === limit ? "the first " : "") + counted(hits.length, "hit", "hits");
  fill("ray", `Ray: ${hits.length ? count : "a miss"}`, rows);
}

/**
 * @param {Hit[] | Hit | null | undefined} found What is under the pointer.
 * @param {string} place
 */
export function showPointer(found, place) {
  const hit = Array.isArray(found) ? found[0] : found;
  const parts = hit ? [["body", hit.id], ...rowsOfHit(hit, ["part", "material"])] : [];
  setText("pointer", [...parts.map((row) => row.join(" ")), place].filter(Boolean).join(" · "));
}
