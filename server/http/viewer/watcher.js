// Keeps asking for frames of the chosen world, and shows them.
/** @import { Frame, Query } from "./api.js" */
/** @import { Stage } from "./stage.js" */
import { recall, recallNumber } from "./address.js";
import { Refusal, ask, sleep } from "./api.js";
import { counted, find, setText } from "./dom.js";
import { Ray } from "./ray.js";
import { Scene } from "./scene.js";
import { awaitServer, noticeOfMoment, noticeOfOmissions, notify, setState } from "./status.js";
import { Timeline } from "./timeline.js";

/**
 * From one frame to the next: while the world changes, while it is still, and after an error. The
 * first is out of step with a match at 30 or 60 Hz, or it could hold up every second tick.
 */
const Pace = { moving: 1000 / 25, still: 200, failing: 1000 };

/**
 * A frame holds up the world that it shows, so the page then rests this many times as long as the
 * server took: less if somebody is waiting for what they did to show.
 */
const Rest = { watching: 9, waiting: 3 };

/** A paused copy does not change, so the same frame is asked for only to hear that it is there. */
const PAUSED_CHECK_MS = 2000;

export const canvas = find("canvas", HTMLCanvasElement);
export const timeline = new Timeline(changed);
export const ray = new Ray((at) => (at === undefined ? changed() : timeline.goTo(at)));
export const scene = new Scene(canvas, ray);

/** Counts what makes replies that are on their way useless: the choice of another world. */
let visit = 0;
/**
 * Of the world that the stage is set for. A name can pass to a new world.
 * @type {number | undefined}
 */
let epoch;
let needsFit = true;
let strays = { count: 0, until: 0 };
let wake = () => {};
/** @type {{ key: string, area: string, frame: Frame, bytes: Uint8Array, time: number } | undefined} */
let last;

export function changed() {
  scene.isOwed = true;
  scene.redraw();
  wake();
}

export function refit() {
  needsFit = true;
  changed();
}

/** @returns {Query} */
function source() {
  return { world: recall("world") ?? "", copy: timeline.copy, at: timeline.at };
}

function blank() {
  last = undefined;
  scene.blank();
  timeline.blank();
}

function forgetWorld() {
  visit++;
  epoch = undefined;
  timeline.resume();
  ray.clear();
  scene.layers.reset();
  blank();
  refit();
}

/** The name has passed to another world, so nothing that was chosen in the old one holds. */
function startAfresh() {
  forgetWorld();
  scene.pick(undefined);
}

export function openWorld() {
  const [name, tick, body] = [recall("world") ?? "", recallNumber("tick"), recallNumber("body")];
  document.title = name ? `${name} · Carom` : "Carom";
  setText("world-name", name);
  forgetWorld();
  scene.pick(
    Number.isInteger(body) && Number(body) >= 0 && Number(body) < 2 ** 32 ? body : undefined,
  );
  if (tick !== undefined) timeline.goTo(tick);
}

/** A world with nothing in it yet is fitted once it has something. */
async function fit() {
  const asked = visit;
  const { reply: extent } = await awaitServer(ask("extent", { ...source(), ...scene.filter() }));
  if (asked !== visit) return;
  if (epoch === undefined) await scene.open(extent.dims);
  else if (epoch !== extent.epoch) return startAfresh();
  if (asked !== visit) return;
  epoch = extent.epoch;
  if (extent.box) scene.fit(extent.box);
  needsFit = extent.box === null;
  strays = { count: extent.strays, until: performance.now() + 6000 };
}

function noticeOfStrays() {
  if (!strays.count || performance.now() > strays.until) return "";
  return `Fit leaves out ${counted(strays.count, "body", "bodies")} far from the rest.`;
}

/**
 * @param {Uint8Array} a
 * @param {Uint8Array} b
 */
function areEqual(a, b) {
  return a.length === b.length && a.every((byte, i) => byte === b[i]);
}

/**
 * Many frames differ only in their tick or their answers, and need no new picture.
 * @param {Frame} frame
 * @param {string} area
 */
function looksTheSame({ columns, level }, area) {
  if (!last || area !== last.area || level !== last.frame.level) return false;
  const shown = Object.values(last.frame.columns);
  return Object.entries(columns).every(
    ([name, bytes], i) => name === "level" || areEqual(bytes, shown[i]),
  );
}

/**
 * @param {Frame} frame
 * @param {Query} query
 */
function present(frame, query) {
  scene.show(frame, query);
  scene.draw();
}

/**
 * Fetches and shows one frame. Returns what it cost the server, and the pace that suits it.
 * @param {Stage} stage
 */
async function showFrame(stage) {
  const [asked, from, at] = [visit, source(), timeline.at];
  const query = { ...from, ...scene.query(stage) };
  const key = JSON.stringify(query);
  const area = JSON.stringify({ ...stage.query(), level: undefined });
  if (from.copy && key === last?.key && performance.now() - last.time < PAUSED_CHECK_MS) {
    if (scene.isOwed) present(last.frame, query);
    return { cost: 0, pace: Pace.moving };
  }
  const { reply: frame, bytes, cost } = await awaitServer(ask("frame", query));
  if (asked === visit && frame.epoch !== epoch) startAfresh();
  const isSame = asked !== visit || (!stage.isInexact && looksTheSame(frame, area));
  const raise = isSame ? undefined : await stage.prepare(frame, query, from);
  // A click picks from the frame on the stage, so that changes only as the screen does.
  if (raise) await new Promise(requestAnimationFrame);
  if (asked !== visit) return { cost, pace: 0 };

  const isNew = key !== last?.key || !areEqual(bytes, last.bytes);
  last = { key, area, frame, bytes, time: performance.now() };
  raise?.();
  if (isNew || raise || scene.isOwed) present(frame, query);
  timeline.show(frame, at);
  setState(from.copy ? "paused" : frame.at === null ? "live" : "past");
  const omitted = noticeOfOmissions([...frame.omitted, ...stage.omitted]);
  const notices = [timeline.trouble, noticeOfMoment(frame, at), omitted, noticeOfStrays()];
  notify(notices.filter(Boolean).join(" "));
  return { cost, pace: isNew ? Pace.moving : Pace.still };
}

/** @param {string} world */
async function advance(world) {
  const { copy } = timeline;
  const asked = visit;
  try {
    await awaitServer(timeline.settle(world));
    if (needsFit) await fit();
    return epoch !== undefined && scene.stage ? await showFrame(scene.stage) : { cost: 0, pace: 0 };
  } catch (error) {
    if (asked !== visit || (copy && copy !== timeline.copy)) return { cost: 0, pace: 0 };
    const status = error instanceof Refusal ? error.status : undefined;
    if (status === 410) {
      timeline.resume(/** @type {Refusal} */ (error).message);
      return { cost: 0, pace: 0 };
    }
    // A server that is only busy, or did not like a field, may well be right about the picture.
    const isLost = status !== 503 && status !== 400;
    if (isLost) blank();
    setState(isLost ? "lost" : "stalled");
    notify(error);
    return { cost: 0, pace: Pace.failing };
  }
}

export async function keepWatching() {
  for (;;) {
    const started = performance.now();
    const woken = new Promise((resolve) => (wake = () => resolve(null)));
    const world = recall("world");
    const isWatched = world !== null && !document.hidden;
    const { cost, pace } = isWatched ? await advance(world) : { cost: 0, pace: Pace.failing };
    const taken = performance.now() - started;
    const leastRest = sleep(Math.max(Pace.moving - taken, Rest.waiting * cost));
    await Promise.race([woken, sleep(Math.max(pace - taken, Rest.watching * cost))]);
    await leastRest;
  }
}
