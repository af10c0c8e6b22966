// What the page asks of the server. These routes are private: page and server are built together.

/** @typedef {number[]} Vec A place or a direction in the world, with a number for each axis. */
/** @typedef {[number, number]} Point A place on the screen, in CSS pixels. */

/**
 * The columns that server/http/frame.h lays out.
 * @typedef {Record<"shapes" | "level" | "specks" | "contacts" | "cells" | "selection", Uint8Array>} Columns
 */

/**
 * A hit of `raycast` or `nearest`.
 * @typedef {object} Hit
 * @property {number} id
 * @property {number} t
 * @property {Vec} point
 * @property {Vec} normal
 * @property {number} [part]
 * @property {number} [material]
 * @property {boolean} [enters]
 */

/**
 * A contact of the picked body. It has only an `id` if the other body has gone since the tick.
 * @typedef {Omit<Hit, "t"> & { sensor: boolean, depth: number }} Touch
 */

/**
 * @typedef {object} Sight
 * @property {number} count
 * @property {Vec} eye
 * @property {{ id: number, exposure: number, middle: Vec }[]} moving The first that are not static.
 */

/**
 * @typedef {object} Selected
 * @property {Record<string, unknown>} body As `get` gives it.
 * @property {Record<string, number | number[]>} counts Of what was left out of a large shape.
 * @property {string | null} data As carom-cli prints it.
 * @property {Vec} middle
 * @property {{ count: number, first: Touch[] } | null} touches Null if there are too many.
 * @property {Sight | string | null} sees Text is an error.
 */

/**
 * @template Result
 * @typedef {{ result?: Result, error?: string }} Answer
 */

/**
 * The answers to the calls that were sent under these names.
 * @typedef {object} Answers
 * @property {Answer<Hit[]>} [ray]
 * @property {Answer<{ world_pos: Vec }>} [shooter]
 * @property {Answer<Hit[] | Hit | null>} [hover]
 */

/** @typedef {[name: keyof Answers, method: string, args: object]} Call */

/**
 * @typedef {object} Frame
 * @property {number} epoch
 * @property {number} bodies In the whole world.
 * @property {number} seen In view.
 * @property {number} tick
 * @property {number} oldest The first tick that can be rewound to, or 0.
 * @property {number | null} at The moment shown; null for now.
 * @property {number[]} layers How many bodies in view have each bit's colour.
 * @property {string[]} omitted What was left out to bound the frame's cost.
 * @property {number} level A hash. That column is empty if the query's `level` was the same.
 * @property {Columns} columns
 * @property {Selected | null} selected
 * @property {Answers} answers
 */

/**
 * Cells of a 3D tile map.
 * @typedef {{ hash: number, min: number[], size: number[], values: Uint8Array }} Block
 */

/** @typedef {Record<string, string | number | boolean | undefined>} Query */

/**
 * @typedef {object} Replies
 * @property {{ names: string[], total: number }} worlds
 * @property {{ dims: number, epoch: number, strays: number, box: [Vec, Vec] | null }} extent
 * @property {Frame} frame
 * @property {({ stamp: number, body: { shape: import("./geometry.js").Shape } } | null)[]} shapes
 * @property {{ stamp: number, size: number[], blocks: (Block | null)[] } | null} blocks
 * @property {Answers} calls
 * @property {{ copy: string, oldest: number }} pause
 * @property {null} resume
 */

/** A `part` or a `material` that is not there. */
export const NONE = 0xffffffff;

const PATIENCE_MS = 30_000;

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status HTTP's, or 0 if no answer came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {number} ms */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * A reply is JSON, and then perhaps an appendix of columns: see server/http/viewer_json.h.
 * @param {Uint8Array} bytes
 */
function decode(bytes) {
  const zero = bytes.indexOf(0);
  const end = zero < 0 ? bytes.length : zero;
  const appendix = bytes.subarray(end + 4 - (end % 4));
  return JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)), (key, value) => {
    if (key === "data" || !Array.isArray(value?.$bytes)) return value;
    const [offset, size] = value.$bytes.map((/** @type {unknown} */ n) => Number.isInteger(n) && n);
    return appendix.subarray(offset, offset + size);
  });
}

/** @param {Uint8Array} bytes */
export const floatsOf = (bytes) =>
  new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);

/** @param {Uint8Array} bytes */
export const wordsOf = (bytes) => new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);

/** @returns {never} */
function lose() {
  throw new Refusal("The server is not answering.", 0);
}

/**
 * `cost` is the milliseconds for which the world was held. A refusal has the server's own words.
 * @template {keyof Replies} Route
 * @param {Route} route
 * @param {Query} query
 * @returns {Promise<{ reply: Replies[Route], bytes: Uint8Array, cost: number }>}
 */
export async function ask(route, query) {
  // The page's own address may hold a password, and fetch refuses an address that does.
  const url = new URL(`viewer/${route}`, location.origin + location.pathname);
  for (const [key, value] of Object.entries(query)) {
    if (value !== undefined && value !== false) url.searchParams.set(key, String(value));
  }
  const response = await fetch(url, {
    headers: { "Carom-Viewer": "1" },
    keepalive: route === "resume",
    signal: AbortSignal.timeout(route === "shapes" ? 10 * PATIENCE_MS : PATIENCE_MS),
  }).catch(lose);
  if (response.status === 401) {
    throw new Refusal("The server no longer takes this token. Reload to give another.", 401);
  }
  if (!response.ok) throw new Refusal((await response.text().catch(lose)).trim(), response.status);
  const bytes = new Uint8Array(await response.arrayBuffer().catch(lose));
  return {
    reply: decode(bytes),
    bytes,
    cost: Number(response.headers.get("Server-Timing")?.split("dur=")[1] ?? 0),
  };
}
