// What the page asks of the server. These routes are private: page and server are built together.
import { decode } from "./msgpack.js";

/** @typedef {[number, number]} Point A place on the plane that the world is seen on. */

/**
 * The part of that plane which a frame shows: its least corner, its size in pixels, and the world
 * units to a pixel.
 * @typedef {{ left: number, top: number, width: number, height: number, pixel: number }} Area
 */

/**
 * The columns that server/http/frame.h lays out.
 * @typedef {Record<"shapes" | "specks" | "contacts" | "cells" | "selection", Uint8Array>} Columns
 */

/**
 * @typedef {object} Frame
 * @property {number} dims
 * @property {number} bodies In the whole world.
 * @property {number} seen In view.
 * @property {number} tick
 * @property {number} oldest The first tick that can be rewound to, or 0.
 * @property {number | null} at The moment shown; null for now.
 * @property {number[]} layers How many bodies in view have each bit's colour.
 * @property {string[]} omitted What was left out to bound the frame's cost.
 * @property {Columns} columns
 * @property {Record<string, unknown> | null} body The selected one, as `get` gives it.
 * @property {{ id: number, t: number, point: Point, normal: Point }[]} hits The ray's first.
 * @property {number} hit_count
 */

/** @typedef {Record<string, string | number | boolean | undefined>} Query */

/**
 * @typedef {object} Replies
 * @property {{ names: string[], total: number }} worlds
 * @property {{ dims: number, box: [Point, Point] | null }} extent
 * @property {{ id: number, how: string, height: number } | null} pick `height` may be NaN.
 * @property {Frame} frame
 */

/**
 * `cost` is the milliseconds that the server spent. A refusal throws the server's own words.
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
  const response = await fetch(url, { signal: AbortSignal.timeout(20_000) }).catch(() => {
    throw new Error("The server is not answering.");
  });
  if (!response.ok) throw new Error(await response.text());
  const buffer = await response.arrayBuffer();
  return {
    reply: /** @type {Replies[Route]} */ (decode(buffer)),
    bytes: new Uint8Array(buffer),
    cost: Number(response.headers.get("Server-Timing")?.split("dur=")[1] ?? 0),
  };
}
