// The ray: the arguments of `raycast`, typed, pasted from a log, or written by a drag.
/** @import { Answers, Call, Vec } from "./api.js" */
/** @import { Shot } from "./marks.js" */
import { showHits } from "./cards.js";
import { describe, find, reveal, setText } from "./dom.js";
import { along } from "./marks.js";

/**
 * @typedef {object} Args
 * @property {Vec} [origin]
 * @property {Vec} [to]
 * @property {Vec} [dir]
 * @property {number} [max_t]
 * @property {number} [min_t]
 * @property {number} [from]
 * @property {number} [at]
 * @property {string} [mode]
 */

const MOST_HITS = 500;

/** Longer than any world is wide. */
const ENDLESS = 4e9;

/**
 * A line of a log may hold other maps, beside the shot or around it. The shot holds none itself.
 * @param {string} line
 */
function shotIn(line) {
  const maps = line.match(/\{[^{}]*\}/g) ?? [];
  return maps.find((map) => /"(dir|to)"\s*:\s*\[/.test(map)) ?? maps[0] ?? "";
}

export class Ray {
  /** @type {Shot | null} */
  shot = null;
  /** @type {Args | null} */
  #args = null;
  /** The frame on its way was asked about this shot, or about an earlier part of the same drag. */
  #isAsked = false;
  #text = find("ray-text", HTMLTextAreaElement);

  /** @param {(at: number | undefined) => void} onTyped With the shot's own `at`. */
  constructor(onTyped) {
    const enter = () => {
      this.#read();
      if (this.#args) find("canvas", HTMLElement).focus();
      onTyped(typeof this.#args?.at === "number" ? this.#args.at : undefined);
    };
    this.#text.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      enter();
    });
    find("ray-cast", HTMLElement).addEventListener("click", enter);
    find("ray-open", HTMLElement).addEventListener("click", () => {
      reveal("ray-card", true);
      this.#text.select();
    });
  }

  /**
   * @param {Vec} origin
   * @param {Vec} to
   */
  drag(origin, to) {
    if (origin !== this.#args?.origin) this.#forget();
    this.#args = { origin, to };
    this.#text.value = describe(this.#args);
    this.shot = { from: origin, to, hits: [] };
    reveal("ray-card", true);
  }

  clear() {
    this.#forget();
    this.#text.value = "";
    reveal("ray-card", false);
  }

  /** Takes away what the server answered. */
  blank() {
    this.shot = null;
    reveal("ray-note", false);
    showHits(undefined, MOST_HITS);
  }

  /**
   * The timeline's moment takes the place of the shot's own. The body that it is `from` counts where
   * it is now, as for any client.
   * @param {number} mask Unless the shot has its own.
   * @returns {Call[]}
   */
  calls(mask) {
    if (!this.#args) return [];
    this.#isAsked = true;
    const { from, mode } = this.#args;
    const listing = { mode: mode === "surfaces" ? mode : "all", limit: MOST_HITS, at: undefined };
    /** @type {Call} */
    const cast = ["ray", "raycast", { mask, ...this.#args, ...listing }];
    if (from === undefined) return [cast];
    return [cast, ["shooter", "get", { id: from, at: null, shapes: false }]];
  }

  /** @param {Answers} answers */
  show({ ray, shooter }) {
    if (!this.#args || !this.#isAsked || !ray) return;
    reveal("ray-note", Boolean(shooter?.result && ray.result));
    showHits(ray, MOST_HITS);
    this.shot = null;
    if (!ray.result) return;
    const { origin, to, dir = [], min_t = 0, max_t } = this.#args;
    const base = shooter?.result?.world_pos;
    const start = base && origin ? along(base, origin, 1) : (base ?? origin);
    if (!Array.isArray(start)) return;
    if (base) {
      const place = `body ${this.#args.from} is at the latest tick, ${describe(base)}`;
      setText("ray-note", `Cast from where ${place}. It may have moved since it fired.`);
    }
    const way = to ? along(to, start, -1) : dir;
    const end = to ? 1 : Math.min(max_t ?? Infinity, ENDLESS / Math.hypot(...way));
    this.shot = { from: along(start, way, min_t), to: along(start, way, end), hits: ray.result };
  }

  #forget() {
    this.#args = null;
    this.#isAsked = false;
    this.blank();
  }

  #read() {
    this.#forget();
    try {
      this.#args = JSON.parse(shotIn(this.#text.value));
    } catch (error) {
      const cause = error instanceof Error ? error.message : "";
      showHits({ error: `Give the arguments of raycast as a JSON object. ${cause}` }, MOST_HITS);
    }
  }
}
